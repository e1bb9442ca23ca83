export { type Converted, copySetOf, setNameOf, startingPolicy, type Types } from './copy-set.ts';
export { type ApiType, type KindOf, relatedTypesOf } from './related-types.ts';
export type { Remark } from './remarks.ts';
export { PublishedResource, publishedResourceKind, type Related, StrictPublishedResource } from './schema.ts';
