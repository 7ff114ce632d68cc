// This folder is a package of its own, so the product's name does not resolve here.
import { createRequire } from 'node:module';

export default createRequire(import.meta.url)('..');
