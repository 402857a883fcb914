import { call } from "../../api/client";
import { useGet } from "../../api/load";
import { sourcePath, type Source } from "../../api/sources";
import { download } from "../../lib/files";
import { formatTime } from "../../lib/format";
import { Action } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { Card, Facts } from "../../ui/page";
import { Loaded, Notice } from "../../ui/states";

interface Certificate {
  subject: string;
  application: string;
  expires: string;
  fingerprint: string;
  sha256: string;
}

interface Both {
  server: Certificate & { trusted: boolean; fault: string | null };
  own: Certificate & { der: string };
}

function CertificateFacts({ of }: { of: Certificate }) {
  return (
    <div class="one-column">
      <Facts
        of={[
          ["Subject", of.subject],
          ["Application", of.application],
          ["Expires", formatTime(of.expires, false)],
          ["Thumbprint (SHA-1)", <code>{of.fingerprint}</code>],
          ["SHA-256", <code>{of.sha256}</code>],
        ]}
      />
    </div>
  );
}

export function Certificates({ source }: { source: Source }) {
  const path = sourcePath(source.name);
  const both = useGet<Both>(`${path}/certificates`);
  const trust = async ({ sha256 }: Certificate) => {
    await call("POST", `${path}/trust`, { body: { fingerprint: sha256 } });
    both.reload();
  };
  const save = (der: string) =>
    download(
      "weir.der",
      Uint8Array.from(atob(der), (byte) => byte.charCodeAt(0)),
    );
  return (
    <Loaded from={both}>
      {({ server, own }) => (
        <div class="split even">
          <Card
            title="The server's certificate"
            actions={
              <Badge tone={server.trusted ? "good" : "warning"}>
                {server.trusted ? "Trusted" : "Not trusted"}
              </Badge>
            }
          >
            <CertificateFacts of={server} />
            {server.fault !== null && <Notice tone="bad">{server.fault}</Notice>}
            {!server.trusted && (
              <>
                <p>
                  Compare the thumbprint with the one that the server itself shows. If they differ,
                  something else is answering.
                </p>
                <div>
                  <Action label="Trust this certificate" look="primary" run={() => trust(server)} />
                </div>
              </>
            )}
          </Card>
          <Card title="The hub's certificate">
            <CertificateFacts of={own} />
            <p>
              The server must trust this one. Most list it among their rejected certificates after a
              first attempt.
            </p>
            <div>
              <Action label="Download" icon="download" run={() => save(own.der)} />
            </div>
          </Card>
        </div>
      )}
    </Loaded>
  );
}
