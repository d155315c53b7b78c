import { CancellationTokenSource, type ExtensionContext } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import {
  type FormName,
  FormRequest,
  type FormState,
  type FormValues,
  SubmitFormRequest,
} from "../../../server/src/protocol/forms";
import type { Changes } from "../shared/changes";
import { showError } from "../shared/messages";
import { chooseProject } from "../shared/projects";
import { openPage } from "../shared/webview";
import type { Passwords } from "../sources/passwords";

export interface FormApi {
  state(values: FormValues): Promise<FormState>;
  submit(values: FormValues): Promise<void>;
  cancel(): void;
}

/** Every form is one page that draws the fields which the server gives it. */
export class FormPanels {
  constructor(
    private readonly context: ExtensionContext,
    private readonly client: LanguageClient,
    private readonly changes: Changes,
    private readonly passwords: Passwords,
  ) {}

  async open(form: FormName, givenRoot?: string, first: FormValues = {}): Promise<void> {
    const { client } = this;
    const root = givenRoot ?? (await chooseProject(client));
    if (!root) return;
    const state = (values: FormValues): Promise<FormState> =>
      client.sendRequest(FormRequest, { root, form, values: { ...first, ...values } });
    const closing = new CancellationTokenSource();
    const api: FormApi = {
      state,
      submit: async (values) => {
        const params = { root, form, values: { ...first, ...values } };
        const { change, login } = await client.sendRequest(SubmitFormRequest, params, closing.token);
        if (closing.token.isCancellationRequested) return;
        if (login && values.password) await this.passwords.store(login, values.password);
        await this.changes.apply(() => change);
        // After the answer, which a closed page could not be sent.
        setTimeout(() => panel.dispose());
      },
      cancel: () => void setTimeout(() => panel.dispose()),
    };
    const panel = openPage(this.context, { name: "form", title: "dqrule", api });
    panel.onDidDispose(() => closing.cancel());
    try {
      const { title } = await state({});
      if (!closing.token.isCancellationRequested) panel.title = title;
    } catch (error) {
      panel.dispose();
      showError(error);
    }
  }
}
