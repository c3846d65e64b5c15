/** The `code` of a `SkillwayError`. docs/reference.md gives the cause of each. */
export type ErrorCode =
  | UnreadableSkillCode
  | SettingsCode
  | SkillCode
  | SourceCode
  | DownloadCode
  | EmbeddingCode
  | AgentCode
  | ServerCode
  | FrameworkCode
  | AuthoringCode
  | InstallCode
  | StorageCode;

/** The faults that keep a SKILL.md from loading. */
type UnreadableSkillCode =
  | 'ambiguous-field'
  | 'frontmatter-too-large'
  | 'merge-conflict'
  | 'missing-description'
  | 'missing-frontmatter'
  | 'missing-name'
  | 'not-utf8'
  | 'unclosed-frontmatter'
  | 'unreadable-header';

type SettingsCode =
  | 'bad-setting'
  | 'invalid-budget'
  | 'invalid-option'
  | 'package-not-installed'
  | 'stopped'
  | 'unknown-host'
  | 'unknown-rule'
  | 'usage';

type SkillCode =
  | 'duplicate-name'
  | 'file-not-found'
  | 'file-too-large'
  | 'invalid-limit'
  | 'invalid-offset'
  | 'invalid-path'
  | 'invalid-skill'
  | 'link-leaves-skill'
  | 'prompt-too-large'
  | 'query-too-long'
  | 'skill-not-found'
  | 'skill-too-large'
  | 'unreadable';

type SourceCode =
  | 'bad-reply'
  | 'bad-source'
  | 'bad-token'
  | 'bad-url'
  | 'git-failed'
  | 'git-killed'
  | 'git-missing'
  | 'gone'
  | 'http-error'
  | 'invalid-archive'
  | 'invalid-entry'
  | 'not-an-index'
  | 'not-git'
  | 'not-mcp'
  | 'reply-too-large'
  | 'server-error'
  | 'source-changed'
  | 'source-down'
  | 'source-not-found'
  | 'source-too-large'
  | 'timeout'
  | 'unauthorized'
  | 'unknown-index'
  | 'unreachable';

type DownloadCode =
  | 'already-exists'
  | 'digest-mismatch'
  | 'endless-list'
  | 'frontmatter-mismatch'
  | 'invalid-manifest'
  | 'local-file-in-the-way'
  | 'not-a-folder'
  | 'path-clash'
  | 'unsafe-path'
  | 'unverifiable-skill';

type EmbeddingCode =
  | 'bad-embeddings'
  | 'embedding-failed'
  | 'embedding-model-unavailable'
  | 'embedding-model-unusable'
  | 'embeddings-off';

type AgentCode =
  | 'bad-workspace'
  | 'duplicate-tool'
  | 'empty-query'
  | 'invalid-llm'
  | 'invalid-message'
  | 'invalid-model-url'
  | 'invalid-skill-result'
  | 'invalid-template'
  | 'invalid-timeout'
  | 'model-failed'
  | 'model-key-missing'
  | 'model-key-refused'
  | 'model-lacks-tools'
  | 'model-not-set'
  | 'model-rate-limited'
  | 'model-stream-cut'
  | 'model-timeout'
  | 'model-unreachable'
  | 'sandbox-unavailable'
  | 'script-ended'
  | 'too-many-tool-rounds'
  | 'two-catalogs'
  | 'unknown-provider'
  | 'workspace-closed';

type ServerCode =
  | 'bad-policy'
  | 'bad-tokens'
  | 'cannot-listen'
  | 'duplicate-definition'
  | 'groups-omitted'
  | 'invalid-parameter'
  | 'invalid-pattern'
  | 'invalid-schema'
  | 'issuer-down'
  | 'not-listed'
  | 'pattern-too-large'
  | 'policy-not-reloaded'
  | 'public-address'
  | 'server-closed'
  | 'server-not-found'
  | 'server-not-loaded'
  | 'tokens-not-reloaded'
  | 'unmatched-exclusion'
  | 'unmatched-group'
  | 'unmatched-pattern'
  | 'unsupported-sdk';

type FrameworkCode =
  | 'CIRCULAR_DEPENDENCY'
  | 'INPUT_REQUIRED'
  | 'INVALID_OPTIONS'
  | 'NO_REQUEST'
  | 'NO_SCOPE'
  | 'PROVIDER_DISPOSED'
  | 'PROVIDER_FAILED'
  | 'PROVIDER_NOT_AVAILABLE'
  | 'PROVIDER_NOT_READY'
  | 'SKILLS_DISABLED'
  | 'SKILL_CONTEXT_NOT_IMPLEMENTED'
  | 'SKILL_INSTRUCTION_FETCH_FAILED'
  | 'SKILL_RESOURCES_NOT_FOUND'
  | 'SKILL_VALIDATION_FAILED';

type AuthoringCode =
  | 'baseline-mismatch'
  | 'file-changed'
  | 'incomplete-baseline'
  | 'invalid-baseline'
  | 'output-taken'
  | 'skill-exists';

type InstallCode =
  | 'ambiguous-name'
  | 'bad-ledger'
  | 'folder-busy'
  | 'folder-changed'
  | 'handshake-failed'
  | 'no-host'
  | 'no-lock'
  | 'no-skills'
  | 'secret-in-source'
  | 'unreadable-ledger'
  | 'unreadable-lock'
  | 'write-failed';

type StorageCode =
  | 'bad-database-url'
  | 'bad-usage-file'
  | 'database-failed'
  | 'newer-schema'
  | 'skill-owned'
  | 'unknown-publisher'
  | 'usage-not-written'
  | 'usage-unreadable'
  | 'version-not-found';
