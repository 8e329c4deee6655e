import { readFileSync } from 'node:fs';
import ky, { HTTPError } from 'ky';
import { digest } from '../../src/model/stand-in.ts';

interface Comment {
  id: number;
  body?: string;
  user?: { login: string; type: string };
}

const {
  GITHUB_API_URL,
  GITHUB_REPOSITORY,
  GITHUB_WORKFLOW_REF = '',
  GITHUB_JOB,
  TOKEN,
  PULL_REQUEST,
  COMMENT_KEY,
  REPORT = '',
} = process.env;
const api = ky.create({
  prefixUrl: GITHUB_API_URL,
  headers: { authorization: `Bearer ${TOKEN}`, accept: 'application/vnd.github+json' },
});
const issues = `repos/${GITHUB_REPOSITORY}/issues`;
const pageSize = 100;

/** Every workflow comments as the same user, so the workflow, the job and the step's own key tell the comment. */
const mark = `<!-- tfmedic ${digest([GITHUB_WORKFLOW_REF.replace(/@.*/, ''), GITHUB_JOB, COMMENT_KEY].join('\n'))} -->`;

/** Anyone can copy the mark. A workflow's token belongs to a bot, and may not ask who it is. */
async function ownComment(): Promise<Comment | undefined> {
  const me = await api
    .get('user')
    .json<{ login: string }>()
    .catch(() => undefined);
  const isOwn = ({ body, user }: Comment): boolean =>
    !!body?.startsWith(mark) && (me ? user?.login === me.login : user?.type === 'Bot');
  for (let page = 1; ; page++) {
    const comments = await api
      .get(`${issues}/${PULL_REQUEST}/comments`, { searchParams: { per_page: pageSize, page } })
      .json<Comment[]>();
    const own = comments.find(isOwn);
    if (own || comments.length < pageSize) return own;
  }
}

try {
  const json = { body: `${mark}\n${readFileSync(REPORT, 'utf8')}` };
  const own = await ownComment();
  await (own
    ? api.patch(`${issues}/comments/${own.id}`, { json })
    : api.post(`${issues}/${PULL_REQUEST}/comments`, { json }));
} catch (error) {
  // A pull request from a fork has a token that only reads. The job's summary has the report too.
  if (!(error instanceof HTTPError) || error.response.status !== 403) throw error;
  console.log('::warning::tfmedic may not comment on this pull request. Give the job pull-requests: write.');
}
