import { useEffect, useState } from "preact/hooks";
import { signInWithCode, signInWithSecret, signOutReason } from "../api/client";
import { asError } from "../api/load";
import { capitalised } from "../lib/format";
import { href, param, replace } from "../lib/route";
import { useStore } from "../lib/store";
import { useTask } from "../ui/dialog";
import { Field } from "../ui/fields";
import { Failure, Notice, Skeleton } from "../ui/states";

export function RedeemLink() {
  const code = param("code");
  useEffect(() => {
    void signInWithCode(code)
      .catch((thrown: unknown) => signOutReason.set(`${capitalised(asError(thrown).message)}.`))
      .then(() => replace(href([])));
  }, [code]);
  return <Skeleton />;
}

export function SignInPage() {
  const [id, setId] = useState("");
  const [secret, setSecret] = useState("");
  const reason = useStore(signOutReason);
  const task = useTask();
  const submit = task.submit(() => signInWithSecret(id.trim(), secret.trim()));
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submit}>
        <h1 class="brand">
          <img src="/console/icon.svg" alt="" />
          Sign in to Weir
        </h1>
        {reason && !task.error && <Notice tone="warning">{reason}</Notice>}
        <Field label="Client id" value={id} onChange={setId} required />
        <Field label="Secret" type="password" value={secret} onChange={setSecret} required />
        <Failure error={task.error} />
        <button class="primary" aria-busy={task.busy}>
          Sign in
        </button>
        <p class="quiet">
          The first administrator's id and secret are in <code>admin.json</code> in the hub's data
          folder. Or run <code>weir console</code> on its machine for a sign-in link.
        </p>
      </form>
    </main>
  );
}
