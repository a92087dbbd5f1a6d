import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { errorMessage } from "../../../protocol/errors.ts";
import { Bar, folderName } from "../parts/blocks.tsx";
import { Icon } from "../parts/icon.tsx";
import { Composer } from "../session/composer.tsx";
import { Questions } from "../session/questions.tsx";
import { useFollowing } from "../session/session.tsx";
import { invitation } from "../state/admission.ts";
import { closeSession, type OpenSession, post, withDefaults } from "../state/api.ts";
import { directory } from "../state/directory.ts";
import { draftOf } from "../state/draft.ts";
import { Feed } from "../state/feed.ts";
import { go, newLink, sessionLink } from "../state/route.ts";

/** A new session. It has no log until its first turn, and is closed again if the user leaves before that. */
export function Start({ linked }: { linked?: string }): VNode {
  const home = invitation().cwd;
  const [typed, setTyped] = useState<string>();
  const [opened, setOpened] = useState<Feed | string>();
  const [tries, setTries] = useState(0);
  const cwd = typed ?? linked ?? home;
  // Any site can link here, and a session runs hooks. So a link can name only a folder that the user has worked in.
  const isKnown = typed !== undefined || cwd === home || directory.folders.includes(cwd);
  const isUp = directory.link === "up";

  useEffect(() => {
    setOpened(undefined);
    if (!isKnown || !isUp) return;
    let isHere = true;
    const opening = post<OpenSession>("sessions", { options: withDefaults({ cwd }) })
      .then((info) => new Feed(info.id, info), errorMessage);
    void opening.then((result) => isHere && setOpened(result));
    function leave(): void {
      isHere = false;
      removeEventListener("pagehide", leave);
      void opening.then((feed) => {
        if (typeof feed === "string" || feed.transcript.turns.length > 0 || feed.waiting.length > 0) return;
        return closeSession(feed.id).catch(() => {});
      });
    }
    addEventListener("pagehide", leave);
    return leave;
  }, [cwd, isKnown, isUp, tries]);

  return (
    <>
      <Bar title="New session" />
      <div class="start">
        <img src="/icon.svg" alt="" />
        <h2>What shall we do in {folderName(cwd)}?</h2>
        <label class="folder">
          <Icon name="folder" />
          <input
            key={cwd}
            aria-label="Folder"
            list="folders"
            spellcheck={false}
            defaultValue={cwd}
            onChange={(event) => setTyped(event.currentTarget.value.trim() || home)}
          />
          <datalist id="folders">{directory.folders.map((folder) => <option key={folder} value={folder} />)}</datalist>
        </label>
        <div class="dock">
          {!isKnown && (
            <p class="banner">
              No session has run in this folder. <button type="button" onClick={() => setTyped(cwd)}>Start here</button>
              {" "}
              <button type="button" onClick={() => go(newLink())}>Back</button>
            </p>
          )}
          {typeof opened === "string" && (
            <section class="panel">
              <header>
                <h2>The session cannot start</h2>
                <button type="button" onClick={() => setTries(tries + 1)}>Try again</button>
              </header>
              <p class="note" role="alert">{opened.replace(/^ +| +(?= )/gm, "")}</p>
            </section>
          )}
          {opened instanceof Feed && <FirstPrompt key={opened.id} feed={opened} />}
        </div>
      </div>
    </>
  );
}

function FirstPrompt({ feed }: { feed: Feed }): VNode {
  useFollowing(feed);
  const { turns, rows } = feed.transcript;
  useEffect(() => void (turns.length > 0 && location.replace(sessionLink(feed.id))), [turns.length]);
  return (
    <>
      <Questions feed={feed} />
      <Composer feed={feed} draft={draftOf("new")} />
      {rows.map((row, at) => row.kind === "remark" && <p key={at} class="note">{row.text}</p>)}
    </>
  );
}
