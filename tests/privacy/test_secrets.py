"""Secrets as people write them. Each is marked ⟦so⟧, and all are invented."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.privacy import detector
from memtend.privacy.redactor import Redactor
from memtend.schemas.policy import Privacy, Redaction

personal = Redactor(Privacy.PERSONAL, Redaction(), b"key")
shared = Redactor(Privacy.SHARED, Redaction(), b"key")

IN_ANY_WORD_ORDER = [
    "⟦Kx7!mQ2vLp⟧ is what the root password was until today",
    "For the demo tenant, sign in as demo with ⟦Welcome2Berlin⟧",
    "The backup job logs in as svc with ⟦cedarKnoll47⟧.",
    "Use ⟦pelican⟧ as the password when it asks.",
    "Our superuser uses ⟦Moonlight-Sonata⟧ as its password.",
    "I keep typing ⟦openthegreendoor⟧ and it says wrong password",
    "the staging password stays ⟦pineapple⟧ until Friday",
    "the sftp password got changed to ⟦north-wind-gale⟧ this morning",
    "everyone knows the password, it's just ⟦marmalade⟧",
    "Everyone has the same sudo pw, ⟦otter2⟧.",
    "network Casa, password ⟦bienvenidos⟧",
    "creds for the wiki: ops / ⟦copperwren⟧",
    "To unlock the tablet type ⟦739104⟧.",
    "Try password ⟦bluebell⟧ on the second server.",
    "Tell me whether ⟦kayakgarden⟧ would be a good password",
    "Use ⟦a1b2c3d4e5⟧ as the API key.",
    "My access token, ⟦zq81-kd72-mm40-xp19⟧, got rejected.",
    "The VPN pre-shared key is ⟦officetunnel⟧",
    "the passphrase is ⟦correct horse battery staple⟧",
    "they gave me '⟦purple monkey kettle⟧' as the password",
    "the old password was ⟦autumn⟧ and the new one is ⟦blizzard⟧",
    "The password is the word ⟦giraffe⟧.",
    "I tried ⟦letmein⟧ but no password worked",
    "The password is ⟦ABC123⟧",
    "the password is ⟦python2024⟧",
    "The wifi at the cabin is ⟦mountaingoat⟧",
    "log in as admin with ⟦tulip-harbor-92⟧",
    "You can get into the NAS with ⟦Sunfl0wer!⟧",
    "Streaming: ⟦anna@example.org⟧ / ⟦Popcorn4two⟧",
]
IN_OTHER_LANGUAGES = [
    "Мой пароль ⟦ромашка⟧, не забудь",
    "mot de passe oublié, c'était ⟦tournesol⟧",
    "A senha do roteador é ⟦flamengo⟧ mesmo",
    "Das Kennwort für den NAS habe ich auf ⟦apfelstrudel⟧ geändert.",
    "⟦Winterreifen24⟧ ist das Kennwort fürs Tablet",
    "Mi contraseña del correo es ⟦pepito⟧, ¿es segura?",
    "Le mot de passe du wifi : ⟦les sanglots longs⟧",
    "Troquei a senha do banco para ⟦pãodequeijo⟧",
    "Het wachtwoord van de printer is ⟦fietsbel12⟧",
    "Поставил пароль ⟦kotik2015⟧ на роутер",
    "把⟦Zhang@123⟧设为初始密码",
    "管理画面のパスワードを⟦himawari⟧に変更しました",
]
BY_STRUCTURE = [
    'os.getenv("DB_PASSWORD", "⟦fallback⟧")',
    'if (password === "⟦opensesame1⟧") grant();',
    "password: ⟦SuperSecret⟧",
    "ADMIN_PASSWORD=⟦WINTER_IS_COMING⟧",
    "ALTER USER app IDENTIFIED BY ⟦tigerlily⟧;",
    '{"user": "etl", "pass": "⟦lighthouse⟧"}',
    "JIRA_TOKEN=⟦c0ffeebabe77⟧ JIRA_KEY=OPS",
    "JWT_SECRET=⟦keyboard cat⟧\nPORT=80",
    "smtp:\n  host: mail\n  pass: ⟦lighthouse⟧",
    '- name: SMTP_PASSWORD\n  value: "⟦mail me maybe⟧"',
    "kind: Secret\ndata:\n  dsn: ⟦cG9zdGdyZXM6Ly9h⟧",
    '{"auths": {"registry": {"auth": "⟦dXNlcjpvdHRlcjEy⟧"}}}',
    '[{"name": "DB_PASSWORD", "value": "⟦walnut⟧"}]',
    '<Password Type="Text">⟦maven deploy 1⟧</Password>',
    '<add key="SmtpPass" value="⟦Mail3r!x⟧" />',
    "| user | password |\n|---|---|\n| ops | ⟦bluewhale⟧ |",
    "user,password,role\nops,⟦teapot⟧,admin",
    "helm install pg --set auth.postgresPassword=⟦elephant⟧",
    'sqlcmd -S db -U sa -P "⟦Str0ng Pass!⟧"',
    "ALTER USER app WITH PASSWORD '⟦o''clock42⟧';",
    "INSERT INTO clients (name, secret) VALUES ('bi', '⟦b1-cl13nt⟧');",
    "amqp://⟦worker:p/a#ss?w@rd⟧@mq.internal:5672/jobs",
    "mysql://⟦root:Pa$$ w0rd⟧@localhost/db",
    "Server=db1;Uid=sa;Pwd={⟦ab;cd=1⟧};Encrypt=true",
]
PHRASES_AND_CODES = [
    "Passphrase for the disk: ⟦velvet anchor mosaic thunder⟧",
    "my passphrase is ⟦my cat eats nine green socks⟧.",
    "app password ⟦qwxz rtpl mnbv hjkd⟧ fails",
    "My backup codes:\n⟦a3f9c-77d21⟧\n⟦0be41-9c8aa⟧",
    "recovery key ⟦K7QF-2MZP-9XWD-4HNB⟧",
    "the authenticator shows ⟦482 913⟧ but is rejected",
]
IN_FULL_WIDTH = [
    "ＰＡＳＳＷＯＲＤ＝⟦ｈｏｓｈｉ７７⟧",
    "電話は⟦０９０－８７６５－４３２１⟧です",
    "⟦ｋｅｎ＠ｅｘａｍｐｌｅ．ｊｐ⟧",
]
CALLED_A_CARD = ["my card is ⟦5312 7788 1020 3344⟧", "Kreditkarte: ⟦5500-0000-1111-2223⟧"]
MARKED = [
    *IN_ANY_WORD_ORDER,
    *IN_OTHER_LANGUAGES,
    *BY_STRUCTURE,
    *PHRASES_AND_CODES,
    *IN_FULL_WIDTH,
    *CALLED_A_CARD,
]

ONLY_ABOUT_SECRETS = [
    "The password must be at least 12 characters and is hashed with Argon2id.",
    "The wifi password is printed underneath the router.",
    "Send the password to support through the portal.",
    "I changed the password to something longer.",
    "The password prompt hangs in PowerShell7.",
    "The key is consistency, the secret is caching.",
    "The API token expires after 3600 seconds.",
    "GPIO pin 17 is the reset line.",
    "The gate at terminal 2 closes at 1830.",
    "password: ${{ secrets.DB_PASSWORD }}",
    "password: str = Field(min_length=8)",
    "self.password = password",
    "DB_PASSWORD_FILE=/run/secrets/db\nTOKEN_TTL=86400",
    "Das Passwort ist abgelaufen.",
    "La clave es usar índices parciales.",
    "Mudei a senha por segurança.",
    "Я сменил пароль на сервере.",
    "パスワードはdotenvで管理しています",
]


def unmarked(text):
    return re.sub("[⟦⟧]", "", text)


@pytest.mark.parametrize("marked", MARKED)
def test_the_secret_goes_and_nothing_else(marked):
    redacted = re.sub(r"\[[A-Z]+_\d+\]", "⟦⟧", personal.text(unmarked(marked)))
    assert redacted == re.sub("⟦.*?⟧", "⟦⟧", marked)


@pytest.mark.parametrize("text", ONLY_ABOUT_SECRETS)
def test_talk_about_secrets_passes_both_checks(text):
    assert shared.text(text) == text
    assert not shared.suspects(text)


TOKENS = sorted({t for text in MARKED for t in re.findall(r"\w+|\W", unmarked(text))})
jumbles = st.lists(st.sampled_from([*TOKENS, *" " * 150, "\0", "İ", "٣"]), max_size=20).map("".join)


@given(jumbles)
@settings(max_examples=300, deadline=None, derandomize=True)
def test_what_was_redacted_has_nothing_left_to_redact(text):
    redacted = shared.text(text)
    assert shared.text(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "my password is walrus",
        "my name is Summer",
        "ask my niece Poppy",
        "leave it to Grace",
        "write to ops at example dot net",
        "ops (at) example (dot) net",
        "see /home/walrus",
        "wallet lamp orbit fancy gravel uncle tomato shiver noble dice velvet amount river",
    ],
)
def test_skipping_plain_text_skips_nothing_that_a_detector_would_find(text, monkeypatch):
    screened = shared.text(text)
    monkeypatch.setattr(detector, "is_plain", lambda passage: False)
    assert screened == shared.text(text) != text
