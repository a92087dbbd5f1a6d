import { $ } from "bun";
import { copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../src/platform/version.ts";
import { compile, ROOT } from "./compile.ts";
import { notices } from "./notices.ts";

/** Each is named as install.sh detects it, and as Bun names it after `bun-`. */
export const TARGETS = [
  "linux-x64",
  "linux-arm64",
  "linux-x64-musl",
  "linux-arm64-musl",
  "darwin-arm64",
  "darwin-x64",
] as const;

type Target = typeof TARGETS[number];

const BEST_COMPRESSION = 12;

/** Fills a folder with all that install.sh and `sharpclaw update` fetch from `url`. No names means every target. */
export async function buildRelease(folder: string, names: string[], url: string = ""): Promise<void> {
  const targets = names.length > 0 ? names.map(targetNamed) : TARGETS;
  if (!/^((https?|file):\/\/[\w.~:/%@+[\]-]+)?$/.test(url)) throw new Error(`${url} is not the address of a folder.`);
  if (!url) console.error("With no --url, installing and updating need SHARPCLAW_RELEASE_URL.");
  if (!targets.every((target) => existsSync(runtimeOf(target)))) {
    // Bun and ripgrep for the other platforms are optional dependencies, so the lockfile pins them too.
    await $`${process.execPath} install --frozen-lockfile --silent ${["--os=*", "--cpu=*", "--libc=*"]}`.cwd(ROOT);
  }
  rmSync(folder, { recursive: true, force: true });
  for (const target of targets) {
    const contents = join(folder, target);
    mkdirSync(contents, { recursive: true });
    const cross = { target: `bun-${target}` as const, executablePath: runtimeOf(target) };
    const inputs = await compile(join(contents, "sharpclaw"), { releaseUrl: url, cross });
    copyFileSync(join(ROOT, "LICENSE"), join(contents, "LICENSE"));
    await Bun.write(join(contents, "NOTICES.md"), await notices(inputs));
    const bytes = await writeArchive(folder, target, contents);
    rmSync(contents, { recursive: true });
    console.log(`${target.padEnd(18)}${(bytes / 1e6).toFixed(1)} MB`);
  }
  await writeIndex(folder, url);
}

/** Packs the files of `contents` as a target's archive, and resolves to its size. */
export async function writeArchive(
  folder: string,
  target: string,
  contents: string,
  level: Bun.LibdeflateCompressionOptions["level"] = BEST_COMPRESSION,
): Promise<number> {
  const tar = await $`tar --format=ustar -cf - *`.cwd(contents).arrayBuffer();
  return Bun.write(join(folder, `sharpclaw-${target}.tar.gz`), Bun.gzipSync(tar, { library: "libdeflate", level }));
}

/** Adds the installer, the version and the checksums to a folder of archives. */
export async function writeIndex(folder: string, url: string, version: string = VERSION): Promise<void> {
  const installer = await Bun.file(join(ROOT, "install.sh")).text();
  await Bun.write(join(folder, "install.sh"), installer.replace("stamped_url=''", `stamped_url='${url}'`));
  await Bun.write(join(folder, "VERSION"), `${version}\n`);
  let sums = "";
  for (const name of [...new Bun.Glob("{*.tar.gz,install.sh}").scanSync(folder)].sort()) {
    sums += `${Bun.CryptoHasher.hash("sha256", await Bun.file(join(folder, name)).bytes(), "hex")}  ${name}\n`;
  }
  await Bun.write(join(folder, "SHA256SUMS"), sums);
}

function targetNamed(name: string): Target {
  const target = TARGETS.find((known) => known === name);
  if (!target) throw new Error(`There is no target ${name}. Choose from ${TARGETS.join(", ")}.`);
  return target;
}

function runtimeOf(target: Target): string {
  return join(ROOT, `node_modules/@oven/bun-${target.replace("arm64", "aarch64")}/bin/bun`);
}
