export { type FileDocument, parseDocuments } from './parse-documents.ts';
export { parseDrafts, parseOneSet } from './parse-sets.ts';
