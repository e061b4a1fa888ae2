export { type AttachedContent, AttachedContents } from './attached-contents.js';
export { FileCleanup } from './file-cleanup.js';
export { FileStore, type StoredFile } from './file-store.js';
export { Files, type Upload } from './files.js';
export { FilesModule } from './files.module.js';
export { fileTooLarge, MAX_ATTACHMENTS, MB } from './limits.js';
export { HTML, isImage, mediaTypeOf } from './media-types.js';
export { DocumentReader } from './reading/document-reader.js';
