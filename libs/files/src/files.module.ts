import { Module } from '@nestjs/common';
import { AuthModule } from '#auth';
import { AttachedContents } from './attached-contents.js';
import { ConversationFiles } from './conversation-files.js';
import { FileCleanup } from './file-cleanup.js';
import { FileStore } from './file-store.js';
import { Files } from './files.js';
import { DocumentReader } from './reading/document-reader.js';

const services = [AttachedContents, ConversationFiles, DocumentReader, FileCleanup, Files, FileStore];

@Module({ imports: [AuthModule], providers: services, exports: services })
export class FilesModule {}
