// What crates/node/src/shell.rs exports.
import { addon, type Host, type Session, type Ticket } from '../native';

export interface Shell {
  state(): string;
  capabilities(): string;
  pid(): number | null;
  redact(text: string): string;
  addSecret(secret: string): void;
  submit(options: string, data?: string | Uint8Array): Run;
  close(ticket: Ticket): void;
}

export interface Run {
  title(): string;
  session(): Session;
  stop(aborted: boolean): void;
  dequeued(ticket: Ticket): void;
  outcome(ticket: Ticket): void;
  events(ticket: Ticket, seen: number): void;
  closeStdin(ticket: Ticket): void;
}

export type Outcome = [json: string, stdout: Buffer | null, stderr: Buffer | null];
export type Chunk = [isStderr: boolean, data: Buffer];

export const shellAddon = () =>
  addon() as unknown as { openShell(host: Host, ticket: Ticket, options: string, timeout: number): void };
