import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { generateKeyPairSync } from "node:crypto";
import { holdsLogin } from "../../src/permissions/credential-stores.ts";
import { Masker } from "../../src/permissions/masker.ts";
import { makePlace } from "../support/place.ts";
import { bash, call, openScripted } from "../support/scripted-model.ts";

test("commands get no provider key, and the model and the log no secret", async () => {
  const place = makePlace({
    "~/.sharpclaw/settings.json": { profiles: { own: { kind: "openai", apiKeyEnv: "MINE" } }, env: { ADDED: "yes" } },
    ".env":
      "\ufeffexport A_SECRET='CANARY one 000001'\r\n# OLD_TOKEN=CANARY-00000002 # gone\r\nDB=pg://me:CANARY-003@db/x\r\n",
    "apps/web/.env.local": 'STRIPE_KEY="CANARY-00000004"\nPUBLIC_KEY=shown-000000005\n',
  });
  const env = {
    ...place.env,
    OPENAI_API_KEY: "CANARY-06",
    COPY: "CANARY-06",
    MINE: "CANARY-07",
    GH_TOKEN: "CANARY-00000008",
  };
  const replies = [
    bash("cat .env; cd apps/web; cat .en*; env"),
    bash('echo "NEW_TOKEN=CAN""ARY-00000009" | tee .env.new'),
  ];
  const { session, model, events } = await openScripted({ place, env, replies });
  await session.prompt("Go.");
  const [shown, later] = model.results();
  for (
    const part of [
      "me:[masked:DB]@db",
      "shown-000000005",
      "GH_TOKEN=[masked:GH_TOKEN]",
      "ADDED=yes",
      "update_notifier=false",
    ]
  ) {
    expect(shown).toContain(part);
  }
  expect(shown).not.toMatch(/^(OPENAI_API_KEY|COPY|MINE)=/m);
  expect(later).toContain("[masked:NEW_TOKEN]");
  expect(JSON.stringify([model.requests, events.filter(({ seq }) => seq)])).not.toContain("CANARY");
});

test("a mask is never written into a file", async () => {
  const secret = "CANARY-00000001";
  const files = { ".env": `API_TOKEN=${secret}\n`, "a.js": `const token = "${secret}";\nconst n = 1;\n` };
  const replies = [
    call("Read", { file_path: "a.js" }),
    call("Write", { file_path: "a.js", content: 'const token = "[masked:API_TOKEN]";\n' }),
    bash("echo '[masked:API_TOKEN]' > a.js"),
    call("Edit", { file_path: "a.js", old_string: "n = 1", new_string: "n = 2" }),
  ];
  const { session, read, events } = await openScripted({ files, replies });
  await session.prompt("Go.");
  expect(read("a.js")).toBe(`const token = "${secret}";\nconst n = 2;\n`);
  expect(JSON.stringify(events)).not.toContain(secret);
});

test("ordinary words, paths and placeholders are left alone", () => {
  const lines = "DB_PASSWORD=postgres\nSSH_KEY=/home/me/keys/a\nMAX_TOKENS=4096\nAUTH_URL=https://auth.test/login\n";
  const example = "API_KEY=your-key-goes-here\n";
  const { cwd } = makePlace({ ".env": lines + example, ".env.example": example }, { git: false });
  expect(new Masker({ PWD: "work-in-progress" }, () => ({}), [cwd]).mask(lines + example)).toBe(lines + example);
});

test("a private key is masked wherever it is shown", () => {
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  for (const text of [pem, JSON.stringify(pem), pem.replace(/^/gm, "12\t")]) {
    expect(new Masker({}, () => ({}), []).mask(text)).not.toContain(pem.split("\n")[1]);
  }
});

test("a private key is masked behind a file's name, and without its first line", () => {
  const pem = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs1", format: "pem" });
  const lines = pem.trim().split("\n");
  const masker = new Masker({}, () => ({}), []);
  for (const lead of ["", "12\t", "keys/deploy-2-", "deploy:2:"]) {
    for (const shown of [lines, lines.slice(0, 5), lines.slice(1)]) {
      const masked = masker.mask(shown.map((line) => lead + line).join("\n"));
      expect(lines.slice(1, -1).filter((line) => line.length > 8 && masked.includes(line))).toEqual([]);
    }
  }
  const source = 'const start = "-----BEGIN PRIVATE KEY-----";\nreturn body\n"-----END PRIVATE KEY-----"';
  expect(masker.mask(source)).toBe(source);
});

test("a token that was cut is masked, and what it shares with other text is not", () => {
  const env = { A_KEY: "sk-ant-api03-Qw3rTy7uIo9pAs2dFg4hJk6l", AUTH_DB: "mongodb://localhost:27017/auth" };
  const masker = new Masker(env, () => ({}), []);
  expect(masker.mask(`key = ${env.A_KEY.slice(0, -5)} [cut]`)).toBe("key = [masked:A_KEY] [cut]");
  const plain = "Keys start with sk-ant-api03-. Open mongodb://localhost:27017/shop";
  expect(masker.mask(plain)).toBe(plain);
});

test("no secret survives, whatever is around it", () => {
  const secret = fc.stringMatching(/^[A-Z][\w$&*+.\\-]{11,30}$/).filter((value) => !value.includes("\\n"));
  fc.assert(fc.property(secret, secret, fc.array(fc.string()), (a, b, around) => {
    const masked = new Masker({ A_KEY: a, B_TOKEN: a + b }, () => ({}), []).mask(["", ...around, a].join(a + b));
    expect([masked.includes(a), masked.includes(b) && !around.join("").includes(b)]).toEqual([false, false]);
  }));
});

test("a dotenv file is masked when a search comes upon it, and when the session is in a worktree", async () => {
  const files = { ".gitignore": ".env\n", ".env": "A_KEY=CANARY-00000001", "a/src/b/c/.env": "B_KEY=CANARY-00000002" };
  const place = makePlace(files);
  const replies = [bash(`cat ${place.cwd}/.e*v; echo; grep -r B_KEY ${place.cwd}/a`)];
  const { session, model } = await openScripted({ place, replies, worktree: true });
  await session.prompt("Go.");
  expect(model.results()[0]).toMatch(/\[masked:A_KEY\].*\[masked:B_KEY\]/s);
});

test("a registry's settings are a credential store only while they hold a login", () => {
  const logins = [
    "//r.test/:_authToken=abc",
    'npmAuthToken: "abc"',
    "  <password>abc</password>",
    "nexusPassword = abc",
    "index-url = https://me:abc@r.test/simple",
    'BUNDLE_R__TEST: "me:abc"',
  ];
  const plain = [
    "registry=http://r.test:8080/",
    "//r.test/:_authToken=${NPM_TOKEN}",
    "# password=abc",
    "<password>${env.PASS}</password>",
    'BUNDLE_MIRROR: "https://r.test"',
  ];
  expect([...logins, ...plain].filter(holdsLogin)).toEqual(logins);
});
