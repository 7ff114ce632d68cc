// JSON for the addon, which keeps the type of what it holds.
import type { Json } from './boundary';

export function toJson<T>(value: NoInfer<T>): Json<T> {
  return JSON.stringify(value) as Json<T>;
}

export function fromJson<T>(json: Json<T>): T {
  return JSON.parse(json) as T;
}
