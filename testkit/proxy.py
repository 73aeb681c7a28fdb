"""An nginx of our own on a loopback port, set up as the manual says, with a certificate made for the occasion."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress

from testkit.database_servers import wait_until
from testkit.support import CHECKOUT, missing

_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    {temporary_folders}
    upstream app {{ {servers} }}
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        {location}
    }}
}}
"""
_CERTIFY = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=127.0.0.1"
    " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
)


@contextmanager
def running_proxy(folder, port, app_ports):
    """Requests go to the app's ports in turn. Gives the certificate to trust."""
    nginx = shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    if not nginx or not shutil.which("openssl"):
        missing("needs nginx and openssl")
    folder.mkdir()
    subprocess.run(_CERTIFY.split(), cwd=folder, check=True, capture_output=True)
    manual = (CHECKOUT / "docs" / "operating.md").read_text(encoding="utf-8")
    configuration = _CONFIGURATION.format(
        temporary_folders=" ".join(
            f"{each}_temp_path {each};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        ),
        servers=" ".join(f"server 127.0.0.1:{each};" for each in app_ports),
        port=port,
        location=re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1].replace("127.0.0.1:8000", "app"),
    )
    (folder / "nginx.conf").write_text(configuration, encoding="utf-8")

    def answers():
        assert process.poll() is None, "nginx did not start"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until(answers)
            yield str(folder / "certificate.pem")
        finally:
            process.kill()
