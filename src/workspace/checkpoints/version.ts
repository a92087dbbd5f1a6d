import { closeSync, constants, lstatSync, openSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { errorCode } from "../../protocol/errors.ts";

/** What a path holds: its type and permissions, and the hash of its bytes or of a link's target. */
export interface Version {
  mode: number;
  /** Absent for a folder. */
  hash?: string;
}

/** A path is relative to the workspace. A side is absent where the path held nothing. */
export interface Change {
  path: string;
  before?: Version;
  after?: Version;
}

/** Something that no checkpoint holds, such as an ignored folder, got another path. */
export interface Move {
  from: string;
  to: string;
  inode: number;
}

const { S_IFMT, S_IFDIR, S_IFREG, S_IFLNK, O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = constants;
const LISTED = 20;
export const NO_THROW = { throwIfNoEntry: false } as const;

export const isFolder = (mode: number = 0): boolean => (mode & S_IFMT) === S_IFDIR;
export const isFile = (mode: number = 0): boolean => (mode & S_IFMT) === S_IFREG;
export const isLink = (mode: number = 0): boolean => (mode & S_IFMT) === S_IFLNK;

export function isSame(a: Version | undefined, b: Version | undefined): boolean {
  return a?.mode === b?.mode && a?.hash === b?.hash;
}

export function reversed({ path, before, after }: Change): Change {
  return { path, before: after, after: before };
}

/** The paths of the files, links and moves among some changes, or of the folders if there is nothing else. */
export function changedPaths({ changes, moves }: { changes: readonly Change[]; moves: readonly Move[] }): string[] {
  const files = changes.filter(({ before, after }) => before?.hash ?? after?.hash);
  return (files.length + moves.length > 0 ? files : changes).map(({ path }) => path)
    .concat(moves.flatMap(({ from, to }) => [from, to]));
}

/** Paths one to a line, each after a line break. */
export function listed(paths: readonly string[]): string {
  const more = paths.length > LISTED ? [`and ${paths.length - LISTED} more`] : [];
  return [...paths.slice(0, LISTED), ...more].map((path) => `\n  ${path}`).join("");
}

/** Does not follow a link at the end. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, NO_THROW);
  } catch (error) {
    if (["ENOTDIR", "ELOOP", "ENAMETOOLONG", "EACCES"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

/** A file's bytes or a link's target, or nothing if it cannot be read, as when it has just gone. */
export function contentOf(path: string, mode: number): Buffer | undefined {
  let fd: number | undefined;
  try {
    if (isLink(mode)) return readlinkSync(path, "buffer");
    return readFileSync(fd = openSync(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
