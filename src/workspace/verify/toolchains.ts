import { join } from "node:path";
import { quote } from "shell-quote";
import { kindOf, listFolder, readText } from "../../platform/files.ts";
import { ancestorsWithin } from "../../platform/paths.ts";

const JVM_MISSING =
  /offline mode|JAVA_HOME (is|env)|Could not (install Gradle|create (parent directory|local repository))|^(Exception in|Caused by).*UnknownHostException/;
const DOTNET_PROJECT = /\.(cs|fs|vb)proj$/;

export interface Check {
  /** As people know it. */
  name: string;
  cwd: string;
  /** The changed sources that exist, relative to `cwd`. */
  files: string[];
  /** The line of bash that checks these files, or nothing if there is nothing to check. */
  script(files: string[]): string | undefined;
  /** A line of its output which says that what it needs is not on the machine. */
  missing?: RegExp;
  /** It cannot check without writing its output, so it runs on a copy. */
  builds?: boolean;
}

type Recipe = Omit<Check, "cwd" | "files">;

export interface Toolchain {
  sources: RegExp;
  /** The file that marks a project's folder. Without one, the check runs in the workspace's root. */
  marker?: RegExp;
  /** Whether to take the outermost marked folder, where a build of several modules starts. */
  outermost?: boolean;
  missing?: Check["missing"];
  /** May decline, which leaves the file to the next toolchain. `$scratch` is an empty folder. */
  check(folder: string, root: string): Recipe | undefined;
}

const whole = (name: string, script: string): Recipe => ({ name, script: () => script });
const eachFile = (name: string, script: (files: string) => string): Recipe => ({
  name,
  script: (files) => files.length > 0 ? script(quote(files.map((file) => `./${file}`))) : undefined,
});

/** Runs a command, then removes those of the paths, given as shell words, that it made. */
const leavingNo = (paths: string, command: string): string =>
  `made=(); for path in ${paths}; do [ -e "$path" ] || made+=("$path"); done; ` +
  `${command}; code=$?; rm -rf -- "\${made[@]}"; exit $code`;

/** Given a file's name, some versions of Node pass anything that looks like a module, so they get its text. */
const NODE_SYNTAX = `
command -v node >/dev/null || exit 127
code=0
for file; do
  node --input-type=commonjs --check <"$file" 2>/dev/null && continue
  said=$(node --input-type=module --check <"$file" 2>&1) && continue
  echo "$file\${said#*\\[stdin\\]}" | grep -v '^ *at '
  code=1
done
exit $code`;

const PYTHON_SYNTAX = `
import sys
failed = False
for path in sys.argv[1:]:
    try:
        compile(open(path, "rb").read(), path, "exec")
    except SyntaxError as error:
        failed = True
        print(f"{path}:{error.lineno}: error: {error.msg}")
sys.exit(failed)`;

function typeScriptCheck(folder: string, root: string): Recipe {
  const script = ["typecheck", "type-check", "check-types"].find((name) => scriptsOf(folder)[name]);
  if (script) return whole(`npm run ${script}`, `npm run --silent ${script}`);
  const tsc = quote([nearest(folder, root, "node_modules/.bin/tsc") ?? "tsc"]);
  // With --noEmit, tsc refuses a project that refers to another, and checks nothing of it.
  return /"references"\s*:\s*\[\s*[^\s\]]/.test(readText(join(folder, "tsconfig.json")) ?? "")
    ? { ...whole("tsc -b", `${tsc} -b --pretty false`), builds: true }
    : whole("tsc --noEmit", `${tsc} --noEmit --pretty false --incremental --tsBuildInfoFile "$scratch/info"`);
}

/** The first that fits a file checks it. */
export const TOOLCHAINS: Toolchain[] = [
  {
    sources: /(\.[cm]?tsx?|(^|\/)tsconfig[^/]*\.json)$/,
    marker: /^tsconfig\.json$/,
    check: typeScriptCheck,
  },
  {
    sources: /\.[cm]?jsx?$/,
    marker: /^tsconfig\.json$/,
    check(folder, root): Recipe | undefined {
      const settings = listFolder(folder).filter((name) => /^tsconfig.*\.json$/.test(name));
      const readsJs = settings.some((name) => /"(allow|check)Js"\s*:\s*true/.test(readText(join(folder, name)) ?? ""));
      return readsJs ? typeScriptCheck(folder, root) : undefined;
    },
  },
  {
    sources: /\.[cm]?[jt]sx?$/,
    marker: /^deno\.jsonc?$/,
    missing:
      /^error: .*(Import '.*' failed|failed to load|Failed loading|Error getting response|not found in cache|Could not find a matching package)/,
    check: () => eachFile("deno check", (files) => `deno check --quiet --no-lock ${files}`),
  },
  {
    sources: /\.[cm]?js$/,
    marker: /^package\.json$/,
    check: (folder) =>
      // Node cannot parse JSX or Flow, which such projects keep in .js files.
      /"(p?react|react-native|solid-js|next|@babel\/|flow-bin)/.test(readText(join(folder, "package.json")) ?? "")
        ? undefined
        : eachFile("node --check", (files) => `set -- ${files}; ${NODE_SYNTAX}`),
  },
  {
    sources: /\.pyi?$/,
    marker: /^(pyproject\.toml|\.?ruff\.toml)$/,
    check(folder, root): Recipe | undefined {
      const isConfigured = listFolder(folder).some((name) => name.endsWith("ruff.toml")) ||
        /^\[tool\.ruff/m.test(readText(join(folder, "pyproject.toml")) ?? "");
      const ruff = isConfigured && nearest(folder, root, ".venv/bin/ruff", "venv/bin/ruff");
      const flags = "--no-cache --no-fix --force-exclude --output-format concise";
      return ruff ? eachFile("ruff check", (files) => `${quote([ruff])} check ${flags} ${files}`) : undefined;
    },
  },
  {
    sources: /\.pyi?$/,
    check(folder, root): Recipe | undefined {
      const python = nearest(folder, root, ".venv/bin/python", "venv/bin/python") ?? "python3";
      return eachFile("Python's compiler", (files) => `${quote([python, "-IBc", PYTHON_SYNTAX])} ${files}`);
    },
  },
  {
    sources: /(\.rs|(^|\/)Cargo\.toml)$/,
    marker: /^Cargo\.toml$/,
    missing:
      /^(?!\S+\.rs:\d).*(offline mode|--offline was specified|failed to download|rustup could not choose|toolchain .* is not installed)/,
    check: (folder, root) =>
      whole(
        "cargo check",
        (nearest(folder, root, "target") ? "" : 'export CARGO_TARGET_DIR="$scratch"; ') +
          "lock=$(cargo locate-project --workspace --message-format plain 2>/dev/null); " +
          leavingNo('"${lock%.toml}.lock"', "cargo check --offline --quiet --all-targets --message-format short"),
      ),
  },
  {
    sources: /(\.go|(^|\/)go\.mod)$/,
    marker: /^go\.mod$/,
    missing: /GOPROXY=off|GOTOOLCHAIN=local/,
    check: () =>
      whole(
        "go vet",
        'cache=$(go env GOCACHE) || exit; mkdir -p "$cache" 2>/dev/null; [ -w "$cache" ] || export GOCACHE="$scratch"; ' +
          "GOPROXY=off GOTOOLCHAIN=local go vet ./...",
      ),
  },
  {
    sources: /\.(cs|fs|vb|razor|(cs|fs|vb)proj)$/,
    marker: DOTNET_PROJECT,
    missing: /error (NU1301|NU110[0-2]|NETSDK1045|MSB1001)|No \.NET SDKs were found/,
    check: (folder) =>
      whole(
        "dotnet build",
        '[ -d ~/.nuget/packages ] && export NUGET_PACKAGES="${NUGET_PACKAGES:-$HOME/.nuget/packages}"; ' +
          'DOTNET_CLI_HOME="$scratch" DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=0 ' +
          "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 " +
          // With an empty folder as the only source, a restore uses the packages that are already on the machine.
          `dotnet build ${quote([`./${listFolder(folder).find((name) => DOTNET_PROJECT.test(name))}`])} ` +
          '--disable-build-servers -v quiet --source "$scratch" --artifacts-path "$scratch/out" -p:NuGetAudit=false',
      ),
  },
  {
    sources: /(\.(java|kt|scala|groovy)|(^|\/)pom\.xml)$/,
    marker: /^pom\.xml$/,
    missing: JVM_MISSING,
    outermost: true,
    check: () => whole("mvn test-compile", leavingNo("target", "mvn --offline --quiet --batch-mode test-compile")),
  },
  {
    sources: /\.(java|kts?|scala|groovy|gradle)$/,
    marker: /^(settings|build)\.gradle(\.kts)?$/,
    missing: JVM_MISSING,
    outermost: true,
    check: (folder) =>
      whole(
        "gradle testClasses",
        leavingNo(
          "build .gradle",
          `${kindOf(join(folder, "gradlew")) ? "bash ./gradlew" : "gradle"} --offline --quiet --no-daemon testClasses`,
        ),
      ),
  },
];

function nearest(folder: string, root: string, ...names: string[]): string | undefined {
  return ancestorsWithin(folder, root).flatMap((ancestor) => names.map((name) => join(ancestor, name))).find(kindOf);
}

function scriptsOf(folder: string): Record<string, unknown> {
  try {
    return JSON.parse(readText(join(folder, "package.json")) ?? "{}").scripts ?? {};
  } catch {
    return {};
  }
}
