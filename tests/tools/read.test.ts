import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { symlinkSync, unlinkSync } from "node:fs";
import { runAction, useFileTools } from "./use-tools.ts";

const lines = (count, make) => Array.from({ length: count }, (_, index) => `${make(index + 1)}\n`).join("");

function bitmap(width, height) {
  const bytes = Buffer.alloc(54 + width * height * 3, 0x80).fill(0, 0, 54);
  bytes.write("BM");
  for (const [at, value] of [[2, bytes.length], [10, 54], [14, 40], [18, width], [22, height], [26, 1 | 24 << 16]]) {
    bytes.writeUInt32LE(value, at);
  }
  return bytes;
}

test("a file reads the same whatever its mark, line ends or encoding", async () => {
  const text = "café\nend\n";
  const files = {
    plain: text,
    crlf: text.replaceAll("\n", "\r\n"),
    marked: `\ufeff${text}`,
    little: Buffer.from(`\ufeff${text}`, "utf16le"),
    big: Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    unended: text.trim(),
  };
  const { say } = useFileTools({ ...files, latin: Buffer.from(text, "latin1") });
  for (const file_path of Object.keys(files)) expect(await say("Read", { file_path })).toBe("1\tcafé\n2\tend");
  expect(await say("Read", { file_path: "latin" })).toStartWith("1\tcafé\n2\tend\n[Not UTF-8");
});

test("a range says how to go on, and one past the end says how long the file is", async () => {
  const { say } = useFileTools({ a: lines(9, String), empty: "" });
  expect(await say("Read", { file_path: "a", offset: 3, limit: 2 })).toBe(
    "3\t3\n4\t4\n[9 lines in all. Go on with offset 5.]",
  );
  expect(await say("Read", { file_path: "a", offset: 10 })).toContain("has 9 lines");
  expect(await say("Read", { file_path: "a", offset: -1 })).toContain("offset: cannot be negative");
  expect(await say("Read", { file_path: "empty" })).toBe("[The file is empty.]");
});

test("a file too big to load is paged from any line", async () => {
  const { say, use } = useFileTools({ log: lines(300_000, (number) => `entry é ${number} of the log`) });
  for (const offset of [1, 44_000, 299_999]) {
    expect(await say("Read", { file_path: "log", offset, limit: 1 })).toBe(
      `${offset}\tentry é ${offset} of the log\n[More follows. Go on with offset ${offset + 1}.]`,
    );
  }
  expect(await say("Read", { file_path: "log", offset: 300_000 })).toBe("300000\tentry é 300000 of the log");
  expect(await say("Read", { file_path: "log", offset: 300_001 })).toContain("has 300000 lines");
  expect((await use("Read", { file_path: "log", offset: 299_999 }, { signal: AbortSignal.abort() })).isError).toBe(
    true,
  );
});

test("a line that follows a huge one is never shown in part as if whole", async () => {
  const { say } = useFileTools({ log: `${"x".repeat(2 ** 20 - 4)}\nsecond\n${"y".repeat(4_000_000)}` });
  expect(await say("Read", { file_path: "log" })).toEndWith("Go on with offset 2.]");
});

test("a result stays within its room, and is cut between characters", async () => {
  const files = { long: `a${"😀".repeat(1_250_000)}`, many: lines(5000, (number) => `line ${number}`) };
  const { say } = useFileTools(files, { room: () => 1000 });
  for (const file_path of Object.keys(files)) {
    const text = await say("Read", { file_path });
    expect(text.length).toBeLessThan(4200);
    expect(text.isWellFormed()).toBe(true);
  }
});

test("what is no text file is named for what it is", async () => {
  const { say, at } = useFileTools({ blob: Buffer.alloc(300), "folder/a": "" });
  execFileSync("mkfifo", [at("pipe")]);
  expect(await say("Read", { file_path: "blob" })).toContain("binary file of 300 bytes");
  expect(await say("Read", { file_path: "folder" })).toContain("is a folder");
  expect(await say("Read", { file_path: "pipe" })).toContain("pipe or socket");
  expect(await say("Read", { file_path: "none" })).toBe(`${at("none")} does not exist.`);
});

test("an exact name wins, and a look-alike is used only if it is the only one", async () => {
  const { say, write, prepare, at } = useFileTools({ "cafe\u0301/it’s\u202fme": "odd" });
  const file_path = "café/it's me";
  expect(await say("Read", { file_path })).toMatch(/^1\todd\n\[No file has exactly/);
  expect(prepare("Read", { file_path }).access).toEqual([{ kind: "read", path: at("cafe\u0301/it’s\u202fme") }]);
  write("cafe\u0301/it‘s me", "other");
  expect(await say("Read", { file_path })).toContain("does not exist");
  write(file_path, "exact");
  expect(await say("Read", { file_path })).toBe("1\texact");
});

test("a link that is turned after the call was judged is not followed", async () => {
  const { at, prepare } = useFileTools({ fine: "fine", "~/secret": "secret" });
  symlinkSync(at("fine"), at("link"));
  const action = prepare("Read", { file_path: "link" });
  unlinkSync(at("link"));
  symlinkSync(at("~/secret"), at("link"));
  expect((await runAction(() => action)).text).toContain("now leads somewhere else");
});

test("an image is checked, and scaled down if it is too big", async () => {
  const png = await new Bun.Image(bitmap(64, 64)).png().buffer();
  const { use } = useFileTools({ "a.png": png, "wide.bmp": bitmap(4000, 40), "cut.png": png.subarray(0, 60) });
  const image = async (file_path) => (await use("Read", { file_path })).content[1];
  expect(await image("a.png")).toEqual({ type: "image", mediaType: "image/png", data: png.toString("base64") });
  const scaled = new Bun.Image(Buffer.from((await image("wide.bmp")).data, "base64"));
  expect(await scaled.metadata()).toEqual({ width: 2000, height: 20, format: "png" });
  expect((await use("Read", { file_path: "cut.png" })).text).toContain("cannot be read as an image");
});
