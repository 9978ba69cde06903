// The frame around every screen, and the choice of the screen.
import { useLayoutEffect, useState } from "preact/hooks";

import { go, Link, slug, useAddress } from "./base/address";
import { connection, signIn } from "./base/api";
import { useAction, useReading } from "./base/calls";
import { useKeys } from "./base/keys";
import { theme, useStore } from "./base/store";
import { plain, Text } from "./base/text";
import type { Workspace } from "./base/types";
import { Banner, Empty, Problem, Waiting } from "./base/widgets";
import { Help } from "./Help";
import { Attempts } from "./overview/Attempts";
import { Compare } from "./overview/Compare";
import { Overview } from "./overview/Overview";
import { Requests, type WaitingRequest } from "./overview/Requests";
import { State } from "./overview/State";
import { Review } from "./review/Review";
import { Secrets } from "./secrets/Secrets";
import { Timeline } from "./timeline/Timeline";

const EVERY = { every: 1500 };

function Screen({ parts, workspaces }: { parts: string[]; workspaces: Workspace[] }) {
  const [section, first, second] = parts;
  const find = (part?: string) => workspaces.find(({ name }) => slug(name) === part);
  const workspace = find(first);
  const other = find(second);
  if (!section) return <Overview workspaces={workspaces} />;
  if (section === "secrets") return <Secrets path="secrets" />;
  if (section === "try") return <Attempts workspaces={workspaces} group={Number(first)} />;
  if (section === "compare" && workspace && other) return <Compare from={workspace} to={other} />;
  if (section === "w" && workspace) {
    if (!second) return <Review workspace={workspace} />;
    if (second === "timeline") return <Timeline workspace={workspace} />;
    if (second === "secrets") return <Secrets path={`workspaces/${slug(workspace.name)}/secrets`} />;
  }
  return (
    <Empty
      title={["w", "compare"].includes(section) ? "There is no such workspace" : "There is no such page"}
    >
      <p>It may have been removed, or the address may be mistyped.</p>
      <Link href="/">See the workspaces</Link>
    </Empty>
  );
}

function ConnectionBanner() {
  const state = useStore(connection);
  if (state === "ok") return null;
  return (
    <Banner tone="bad">
      <span>
        {state === "down" ? "The server has stopped. Run " : "This page has no valid token. Run "}
        <code>wsfs ui</code> and open the address that it prints. Your decisions and comments are kept.
      </span>
    </Banner>
  );
}

function ThemeChoice() {
  const choices = ["system", "light", "dark"] as const;
  return (
    <select
      aria-label="Colours"
      value={useStore(theme)}
      onChange={(event) => theme.set(choices[event.currentTarget.selectedIndex] ?? "system")}
    >
      {choices.map((choice) => (
        <option value={choice}>
          {choice === "system" ? "Auto colours" : choice === "light" ? "Light" : "Dark"}
        </option>
      ))}
    </select>
  );
}

export function App() {
  const [repository, setRepository] = useState<string>();
  const [helps, setHelps] = useState(false);
  const { run } = useAction();
  useLayoutEffect(() => run(async () => setRepository(await signIn())), [run]);
  const isIn = repository !== undefined;
  const listing = useReading<Workspace[]>(isIn ? "workspaces" : null, EVERY);
  const requests = useReading<WaitingRequest[]>(isIn ? "requests" : null, EVERY);
  const isConnected = useStore(connection) === "ok";
  const { parts } = useAddress();
  const workspace = parts[0] === "w" ? listing.data?.find(({ name }) => slug(name) === parts[1]) : undefined;
  const tabs: [string, string][] = workspace
    ? ["Review", "Timeline", "Secrets"].map((tab, i) => [
        tab,
        `/w/${slug(workspace.name)}${i ? `/${tab.toLowerCase()}` : ""}`,
      ])
    : [
        ["Overview", "/"],
        ["Secrets", "/secrets"],
      ];
  const here = `/${parts.join("/")}`;
  const needs =
    (requests.data?.length ?? 0) + (listing.data?.filter((w) => w.waits_for === "prompt").length ?? 0);
  const title = [workspace?.name, tabs.find(([, href]) => href === here)?.[0], repository, "wsfs"];
  const heading = plain((needs ? `(${needs}) ` : "") + title.filter(Boolean).join(" · "));
  useLayoutEffect(() => {
    document.title = heading;
  }, [heading]);
  useKeys({
    "?": () => setHelps(true),
    o: () => go("/"),
    ...Object.fromEntries(tabs.map(([, href], i) => [String(i + 1), () => go(href)])),
  });
  return (
    <>
      <header class="top">
        <h1>
          <Link href="/">
            <b>wsfs</b> <Text>{repository ?? ""}</Text>
          </Link>
          {workspace && (
            <>
              <span class="quiet"> / </span>
              <Text>{workspace.name}</Text>
            </>
          )}
        </h1>
        {workspace && <State workspace={workspace} />}
        <nav aria-label="Screens">
          {tabs.map(([name, href]) => (
            <Link href={href} aria-current={href === here ? "page" : undefined}>
              {name}
            </Link>
          ))}
        </nav>
        <span class="grow" />
        <ThemeChoice />
        <button class="when-wide" onClick={() => setHelps(true)}>
          Keys
        </button>
      </header>
      <main>
        <ConnectionBanner />
        {isConnected && <Problem error={listing.error ?? requests.error} />}
        <Requests reading={requests} />
        {listing.data ? (
          <Screen key={here} parts={parts} workspaces={listing.data} />
        ) : (
          isConnected && !listing.error && <Waiting />
        )}
      </main>
      {helps && <Help close={() => setHelps(false)} />}
    </>
  );
}
