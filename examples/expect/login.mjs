// A login with several outcomes.
import assert from 'node:assert/strict';
import { EOF, openPty, SHELL_PROMPT, TIMEOUT } from 'glasstty';

const SERVER = `printf 'login: '; read user; stty -echo; printf 'Password: '; read password; stty echo; echo
case "$user:$password" in
  ada:hunter2) PS1='ada$ ' exec sh -i ;;
  bob:*) echo 'Account locked' ;;
  *) echo 'Login incorrect' ;;
esac`;

async function login(user, password) {
  const session = await openPty('sh', ['-c', SERVER]);
  try {
    await session.expect('login: ');
    await session.sendLine(user);
    await session.expect('Password: ');
    await session.sendSecret(password);
    const { index } = await session.expect([SHELL_PROMPT, 'incorrect', 'locked', EOF, TIMEOUT]);
    return ['welcome', 'wrong password', 'locked', 'hung up', 'no answer'][index];
  } finally {
    await session.close({ quit: 'exit' });
  }
}

const outcomes = await Promise.all([login('ada', 'hunter2'), login('ada', 'guess'), login('bob', 'hunter2')]);
console.log(outcomes);
assert.deepEqual(outcomes, ['welcome', 'wrong password', 'locked']);
