import { render } from "preact";
import { App } from "./app.tsx";
import { acceptInvitation } from "./state/admission.ts";
import { directory } from "./state/directory.ts";
import { applyTheme } from "./state/theme.ts";

applyTheme();
// Without a good invitation the page goes on with the one that it has, or says how to get one.
await acceptInvitation().catch(() => {});
directory.start();
render(<App />, document.body);
