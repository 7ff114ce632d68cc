export { mockShell } from './mock';
export { CommandError } from './result';
export { openShell } from './shell';
