import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folderStore } from "../../src/store/folder-store.ts";
import { Library } from "../../src/store/library.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { makePlace } from "../support/place.ts";

const note = (text) => ({ type: "message", message: { role: "note", id: text.slice(0, 12), text } });
const texts = (state) => state.messages.map(({ text }) => text);
const numbered = (count) => Array.from({ length: count }, (_, n) => `note ${n}`);

function libraryOf(kind) {
  const root = makePlace({}, { git: false }).at("~/data");
  return new Library(kind === "memory" ? memoryStore() : folderStore(join(root, "sessions"), kind), root, {}, true);
}

async function fill(library, events) {
  const log = await library.create(crypto.randomUUID());
  for (const event of [{ type: "session", version: 1, id: log.id, cwd: "/" }, ...events]) library.record(log, event);
  await log.sync();
  await log.close();
  return log;
}

describe.each(["fileSystem", "sqlite", "memory"])("the %s store", (kind) => {
  test("gives back what follows any event, whatever it holds", async () => {
    const library = libraryOf(kind);
    const text = fc.tuple(fc.string({ unit: "binary" }), fc.constantFrom(1, 1, 3000, 70_000))
      .map(([part, times]) => `\ud800\n\0{"seq":1,"type":"x"}${part.repeat(times)}`);
    await fc.assert(
      fc.asyncProperty(fc.array(text, { maxLength: 6 }), fc.nat(8), async (written, after) => {
        const { id } = await fill(library, written.map(note));
        const read = await Array.fromAsync(library.read(id, after + 1));
        expect(read.map(({ message }) => message.text)).toEqual(written.slice(after));
      }),
      { numRuns: 20 },
    );
  });

  test("has one writer, shows readers each event at once, and forgets a deleted log", async () => {
    const library = libraryOf(kind);
    const { id } = await fill(library, []);
    const log = await library.open(id);
    const revision = await library.store.revision(id);
    library.record(log, note("new"));
    expect(await library.store.revision(id)).not.toBe(revision);
    expect(texts((await library.load(id)).state)).toEqual(["new"]);
    await expect(library.open(id)).rejects.toThrow("--fork-session");
    await log.close();
    expect(await library.store.ids()).toEqual([id]);
    await library.delete(id);
    expect(await library.has(id)).toBe(false);
  });

  test("resumes from a snapshot by reading the tail, and does without a damaged one", async () => {
    const library = libraryOf(kind);
    const { id, folder } = await fill(library, numbered(1200).map(note));
    const log = await library.open(id);
    library.record(log, note("late"));
    await log.close();
    expect(await library.load(id)).toMatchObject({ tail: 1, state: JSON.parse(JSON.stringify(log.state)) });
    const snapshot = join(folder, "snapshot.ndjson");
    writeFileSync(snapshot, readFileSync(snapshot, "utf8").replace("note 7", "note X"));
    expect(texts((await library.load(id)).state)).toEqual([...numbered(1200), "late"]);
  });

  test("keeps an image once, beside the log, and every file private", async () => {
    const library = libraryOf(kind);
    const content = [{ type: "image", mediaType: "image/png", data: Buffer.alloc(90_000, 7).toString("base64") }];
    const message = { role: "user", id: "u", content };
    const { id, folder } = await fill(library, [{ type: "message", message }, {
      type: "rewind",
      turn: 1,
      messages: [message],
    }]);
    const log = await library.open(id);
    await log.close();
    expect(log.state.messages).toEqual([message]);
    const files = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
    expect(files.filter(({ size }) => size >= 90_000)).toHaveLength(1);
    expect(files.filter(({ mode }) => mode & 0o077)).toEqual([]);
  });

  test("refuses a log of a later version", async () => {
    const library = libraryOf(kind);
    const { id } = await fill(library, [{ type: "session", version: 99, id: "", cwd: "/" }]);
    await expect(library.open(id)).rejects.toThrow("newer sharpclaw");
  });
});

const DAMAGE = {
  fileSystem(folder, seq, spoil) {
    const path = join(folder, "events.ndjson");
    const lines = readFileSync(path, "utf8").split("\n");
    writeFileSync(path, lines.with(seq - 1, spoil(lines[seq - 1])).join("\n"));
  },
  sqlite(folder, seq, spoil) {
    using database = new Database(join(folder, "events.sqlite"));
    const { event } = database.query("SELECT event FROM events WHERE seq = ?").get(seq);
    database.run("UPDATE events SET event = ? WHERE seq = ?", [spoil(event), seq]);
  },
};
const SPOILS = [
  (line) => line.slice(0, 30),
  (line) => "\0".repeat(line.length),
  (line) => line.replace('"role"', '"rode"'),
];

describe.each(["fileSystem", "sqlite"])("damage in the %s store", (kind) => {
  test("costs only its own record, is reported, and does not stop the log from growing", async () => {
    const library = libraryOf(kind);
    await fc.assert(
      fc.asyncProperty(fc.nat(4), fc.constantFrom(...SPOILS), async (lost, spoil) => {
        const { id, folder } = await fill(library, numbered(5).map(note));
        DAMAGE[kind](folder, lost + 2, spoil);
        const log = await library.open(id);
        library.record(log, note("after"));
        await log.close();
        expect(log.warnings.join()).toContain("damaged");
        expect(texts((await library.load(id)).state)).toEqual([...numbered(5).toSpliced(lost, 1), "after"]);
      }),
      { numRuns: 25 },
    );
  });

  test("to a rewind does not bring dropped turns back", async () => {
    const library = libraryOf(kind);
    const { id, folder } = await fill(library, [
      note("dropped"),
      { type: "rewind", turn: 1, messages: [] },
      note("kept"),
    ]);
    DAMAGE[kind](folder, 3, SPOILS[0]);
    expect(texts((await library.load(id)).state)).toEqual(["kept"]);
  });
});

test("zeros over a line's end, CRLF, a byte-order mark and a torn tail cost no other line", async () => {
  const library = libraryOf("fileSystem");
  const { id, folder } = await fill(library, numbered(3).map(note));
  const path = join(folder, "events.ndjson");
  writeFileSync(path, `\ufeff${readFileSync(path, "utf8").replace(/note 1".*\n/, "\0\0\0").replaceAll("\n", "\r\n")}`);
  appendFileSync(path, '{"seq":5,"type":"mess');
  const log = await library.open(id);
  library.record(log, note("after"));
  await log.close();
  const { state } = await library.load(id);
  expect([state.cwd, ...texts(state)]).toEqual(["/", "note 0", "note 2", "after"]);
  expect(log.warnings).toHaveLength(2);
});

test("a log that was cut off before its first event can be started again", async () => {
  const library = libraryOf("fileSystem");
  const { id, folder } = await fill(library, []);
  writeFileSync(join(folder, "events.ndjson"), '{"ty');
  const log = await library.create(id);
  await log.close();
  expect(log.state.seq).toBe(0);
});
