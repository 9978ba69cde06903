import { useState } from "preact/hooks";

import { post } from "../base/api";
import { useAction } from "../base/calls";
import { Dialog, Problem } from "../base/widgets";

interface ForkDialogProps {
  path: string;
  step: number;
  suggestion: string;
  close: () => void;
  done: (name: string) => void;
}

export function ForkDialog({ path, step, suggestion, close, done }: ForkDialogProps) {
  const [name, setName] = useState(suggestion);
  const { run, busy, error } = useAction();
  const submit = (event: Event) => {
    event.preventDefault();
    run(() => post(path, { name, point: String(step) }).then(() => done(name)));
  };
  return (
    <Dialog title={`Fork from step ${step}`} close={close}>
      <form onSubmit={submit}>
        <p>A new workspace gets the files as they were after that step. This one stays as it is.</p>
        <div class="fields">
          <label>
            Name
            <input value={name} onInput={(event) => setName(event.currentTarget.value)} />
          </label>
        </div>
        <Problem error={error} />
        <footer>
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button class="primary" disabled={busy}>
            Fork
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
