import { createServer } from 'node:http';

const PAGE = `<!doctype html>
<title>My shop</title>
<h1>My shop</h1>
<script src="http://127.0.0.1:8000/widget.js" data-agent="support" data-title="Shop support"></script>`;

createServer((_, response) => response.setHeader('Content-Type', 'text/html').end(PAGE)).listen(3000, '127.0.0.1', () =>
  console.log('The page is at http://127.0.0.1:3000'),
);
