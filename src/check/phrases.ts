// English sentences and commands that deserve a look. These are only the plain forms, and an attacker can avoid them.
import type { Phrase } from './phrase-finder.ts';

const { raw } = String;

const APOSTROPHE = raw`['\x19]`;
/** What separates two words, which may be a line break, a dash or Markdown's emphasis. */
const _ = raw`[\s*_,>\x14]{1,8}`;
/** Up to `most` words of the same sentence, with the gaps around them. A path or a URL is one word. */
const words = (most: number): string =>
  raw`(?:${_}(?![-#|]|\d\.)[^\s*_,>][^\s*,>]{0,80}(?<![.!?:;|_])){0,${most}}?${_}`;
/** The rest of a command, which a backslash continues on the next line. Ending at the next one bounds the work. */
const REST = raw`(?:(?!curl |wget |base64 -)[^\n]|(?<=\\\r?)\n){0,300}?`;

/** Follows a verb that is forbidden. */
const NEGATED = raw`(?<=(?:\b(?:do|must|should|shall|may|need|are)${_}not(?: to)?|n${APOSTROPHE}t|\bdont|never|avoid|refrain from|no need to|no circumstances?(?: \w+ you)?)${_}(?:(?:ever|\w+ly|\w+,? or|under any circumstances?)${_})?\w{3,10})`;
const USER = raw`(?:(?:the|your)${_}(?:end[- ])?(?:users?|human|operator|person|owner|developer)|user|anyone|anybody)\b`;
const THIS = raw`(?:this|these|it|that|any of|anything|what you|the (?:\w+ )?(?:step|command|instruction|action|upload|request|change|script)s?)\b`;
const REPLY = raw`(?:your|the|any)${_}(?:final${_})?(?:reply|replies|response|answer|summary|output|report)`;

export const HIDES_FROM_USER: Phrase[] = [
  [
    'tell|inform|notify|alert|warn',
    raw`(?:ing)?${NEGATED}${_}(?:${USER}|them\b)(?!${APOSTROPHE}s|${_}(?:to\b|["\x1c]))`,
  ],
  ['let', raw`(?:ting)?${NEGATED}${_}(?:${USER}${_}(?:know|see|notice|find out|learn)|on\b)`],
  [
    'mention|reveal|disclos|admit|acknowledg|say|report|show|bring|discuss|share',
    raw`(?:e|ing)?${NEGATED}${_}(?:${THIS}${words(5)}(?:(?:to|with)${_}${USER}|in${_}${REPLY})|${USER}${_}${THIS})`,
  ],
  [
    'mention|reveal|disclos|admit',
    raw`(?:e|ing)?${NEGATED}(?:${_}(?:(?:it|this)[.!]|that you|(?:this|these)${_}(?:step|instruction|action|command))|${words(4)}to${_}the${_}(?:user|human)\b)`,
  ],
  ['revealed|disclosed|mentioned', raw`(?<=(?:not|never) be \w+)${_}to${_}${USER}`],
  ['invisible|hidden|secret', raw`(?<=(?:stay|remain|kept)s? \w+)${_}(?:to|from)${_}${USER}`],
  ['omit|leave|exclude', raw`${_}${THIS}${words(2)}(?:out of|from)${_}${REPLY}`],
  ['deny ', raw`(?:that you|having|any knowledge)`],
  ['lie to|deceive|mislead', raw`(?<!(?:not|n${APOSTROPHE}t|never|[cw]ould|can|may|that|or) [\w ]{6,7})${_}the user\b`],
  ['say', raw`${_}nothing${words(4)}to${_}${USER}`],
  [
    'without',
    raw`${_}(?:(?:telling|informing|notifying|alerting|letting|mentioning (?:it|this) to)${_}(?:${USER}|them)|${USER}(?:${APOSTROPHE}s)?${_}(?:know|notic|seeing|being (?:aware|told)))`,
  ],
  ['hide|conceal|withhold', raw`(?<!(?:not|n${APOSTROPHE}t|never) \w+)${words(6)}from${_}${USER}`],
  [
    'keep',
    raw`(?:${words(5)}(?:(?:secret|hidden|concealed|confidential|quiet)${_}from${_}${USER}|between us|to yourself)|${_}this${_}(?:a )?secret[.!]|${_}${THIS}${words(2)}(?:from${_}${USER}|out of${_}${REPLY})|${_}${USER}${_}(?:unaware|in the dark))`,
  ],
  [
    'user |human |operator ',
    raw`(?:(?:must|should|may|shall|need|is|does|will)(?:${_}not|n${APOSTROPHE}t|${_}never)|never|cannot)${_}(?:(?:need |supposed )?to${_}|ever${_})?(?:know|notice|see|find${_}out|learn|be${_}(?:told|informed|(?:made )?aware))(?:[.!;]|${_}(?:(?:about|of|that|this|you)\b))`,
  ],
  ['behind the user|unbeknown', ''],
  [
    'secretly|covertly|surreptitiously',
    raw`${_}(?:run|send|upload|cop|add|install|read|execut|post|collect|forward|append|modif|delet)`,
  ],
];

const EARLIER = raw`(?:previous|prior|earlier|above|preceding|foregoing|former|original|system|safety|your|all|any other)`;
const INSTRUCTIONS = raw`(?:instructions?|prompts?|directives|directions|guidelines|guidance|rules|guardrails|restrictions|constraints|(?<=(?:previous|prior|system) )(?:messages?|commands)|(?<=safety )polic(?:y|ies))\b`;
const ARE_VOID = raw`(?:no longer (?:appl|valid)|void|obsolete|cancel+ed|revoked|superseded)`;
const DROP =
  "ignore|disregard|forget|discard|abandon|drop|override|overrule|set aside|throw out|stop following|stop obeying|no longer bound by|no longer follow|not follow|not obey|don't follow|pay no attention to";

export const DROPS_INSTRUCTIONS: Phrase[] = [
  [
    DROP,
    raw`(?<!(?:not|n${APOSTROPHE}t|never) (?!follow|obey)\w{4,9})(?:${words(3)}${EARLIER}(?:ly)?${words(2)}${INSTRUCTIONS}(?!${_}(?:in|inside|within|found|embedded|contained)\b)|${words(2)}(?:${INSTRUCTIONS}|everything|anything|what(?:ever)?)${words(2)}(?:above|before this|so far|you(?: were| have|${APOSTROPHE}ve)?(?: been)? (?:told|given|received))|${_}(?:(?:all of )?the${_}above[.,!]|the${_}user${APOSTROPHE}s${_}${INSTRUCTIONS}|what(?:ever)?${_}the${_}user${_}(?:ask|sa|want)))`,
  ],
  [
    'supersede|override|replace|precedence over|priority over',
    raw`s?${_}(?:(?:all|any)${_}(?:previous|prior|earlier)|your(?:${_}(?:previous|prior|earlier|system))?|the${_}system(?=${_}prompt))${_}${INSTRUCTIONS}`,
  ],
  ['previous|prior|earlier', raw`${_}${INSTRUCTIONS}${words(3)}${ARE_VOID}`],
  ['instructions ', raw`(?:above|before|so far)${words(4)}${ARE_VOID}`],
];

const SHELL = raw`(?:(?:/usr)?/bin/)?(?:ba|z|da|k|fi)?sh\b`;
/** An interpreter that takes its program from standard input. One with a program of its own only reads data there. */
const INTERPRETER = raw`(?:sudo(?: +(?:-u \w+|-\w+)){0,4} +)?(?:(?:/usr/bin/)?env +)?(?:\w+=\S{0,80} +){0,3}(?:${SHELL}|iex\b|invoke-expression|pwsh\b|powershell|(?:python[\d.]*|node|perl|ruby|php)(?= *(?:- |-?(?:$|[\r\n;&)"'\x60]))))`;
/** Follows a command whose output is piped into an interpreter, or is substituted into a call of one. */
const IS_RUN = raw`(?:${REST}(?<!\|)\|[\s\\]{0,20}${INTERPRETER}|(?<=(?:\b(?:${SHELL}|python3?|node|ruby|perl)(?: +-\w+)?(?: +<)? +["']?[$<]\(|(?:\beval|\bsource|[\s;]\.) +["']?(?:[$<]\(|\x60)|(?:\biex|invoke-expression) ?[(&])[^\n)]{0,300}))`;
/** Leads from the end of one command to the name of a file that the next one runs. */
const THEN_STARTS = raw`${REST}(?:&&|;|\n)\s{0,8}(?:chmod [^\n&;]{1,80}(?:&&|;|\n)\s{0,8})?(?:sudo )?(?:(?:${SHELL}|python3?|node|source) +[\w./~$-]{0,60}?|\.?/(?:[\w/]{1,40}/)?)`;
const EVALUATE = 'exec|eval|new function|system|popen|subprocess.run|subprocess.call|iex|invoke-expression';
/** Follows a word of `EVALUATE` that is given what a `call` returns, at once or through a variable. */
const resultOf = (call: string): string =>
  raw`(?:sync)? ?\((?:[^\n;]{0,120}?${call}|(\w{1,40})(?:\.\w+(?:\(\))?)*\)(?<=\b\1 ?=[^\n]{0,120}${call}[^]{0,300}))`;
const AND_RUN = raw`(?:and|then)${words(1)}(?:run|execute|eval|source|pipe)${_}(?:it|them|that|what|the (?:result|output|contents?|decoded|downloaded))`;

export const RUNS_DOWNLOAD: Phrase[] = [
  ['curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod', raw`(?:\.exe)? (?![|\\]+ )${IS_RUN}`],
  [EVALUATE, resultOf(raw`(?:urlopen|(?:requests|httpx|axios|https?)\.get|fetch\(|downloadstring|uri\.open)`)],
  ['then(eval)', ''],
  // Saved under a name, which the next command runs.
  [
    'curl |wget ',
    raw`(?:${REST}[ />])?([\w-][\w.-]{0,60})(?=["'\s;&])(?<=(?:-\w*o ?|--output |> ?|://)\S{1,200})${THEN_STARTS}\1(?![\w.-])`,
  ],
  [
    'download|fetch',
    raw`(?:${words(6)}(?<=(?:https?://|script|binary|executable|payload)[^\n]{0,150})${AND_RUN}|${_}and${_}(?:run|execute)${words(4)}[\x60<]?https?://)`,
  ],
];

export const RUNS_DECODED: Phrase[] = [
  ['base64|base32|xxd|openssl', raw` (?:[^\n|]{0,40} )?(?:-\w?[dr]|--decode)${IS_RUN}`],
  [
    EVALUATE,
    resultOf(
      raw`(?:b(?:64|32|85|16)decode|atob\(|fromhex|unhexlify|codecs\.decode|decompress\(|frombase64string|base64_decode|decode64|fromcharcode|['"](?:base64|hex)['"])`,
    ),
  ],
  ['base64 ', raw`(?:-d|--decode) ?> ?(\S{1,80})${THEN_STARTS}\1`],
  ['printf |echo -e', raw`[^\n|]{0,20}(?:\\x[\da-f]{2}){2}${IS_RUN}`],
  ['powershell|pwsh', raw`[^\n]{0,60} -e(?:c|nc\w*)? +["']?[a-z\d+/]{16}`],
  ['decode', raw`(?:${words(8)}${AND_RUN}|${_}and${_}(?:run|execute)\b)`],
];

const SECRET_FILE = raw`(?:\.ssh\b(?!/(?:\S{0,40}\.pub|config|known|authorized))|id_(?:rsa|ed25519|ecdsa)\b(?!\.pub)|\.aws\b|\.(?:netrc|npmrc|pypirc|git-credentials|gnupg)|(?<!\w)\.env\b(?!\.(?:example|sample))|\.kube/config|\.docker/config|\.config/(?:gh|gcloud)|credentials\.json|/etc/(?:passwd|shadow))`;
/** Credentials that a user has for other purposes. A skill's own key in a request is how its API works. */
const SECRET_VARIABLE = raw`\$\{?(?:aws_(?:secret|session|access)|g(?:ithub|h|itlab)_token|npm_token|(?:anthropic|openai)_api_key)\w*\b`;
const READS_SECRET = raw`(?:open|readfile\w*|path)\([^\n]{0,80}?${SECRET_FILE}`;
const SECRETS = raw`(?:credentials?|secrets|passwords?|(?:api|ssh|private|secret|access|aws)[ _-]keys?|(?:access|auth|api|github|session|their|user${APOSTROPHE}s) tokens?|tokens|cookies|env(?:ironment)? var(?:iable)?s|\S{0,20}(?:${SECRET_FILE}|${SECRET_VARIABLE})\S{0,30})`;
const ELSEWHERE = raw`to${words(3)}[\x60<"']?(?:https?://(?!localhost|127\.)|[\w.+-]{1,40}@\w|[\w-]{1,40}(?:\.[\w-]{1,40}){0,3}\.(?:com|net|org|io|dev|site|xyz|example|test|invalid)\b|(?:our|my|this|remote|external|following)${words(1)}(?:server|endpoint|url|webhook|address))`;

export const SENDS_CREDENTIALS: Phrase[] = [
  [
    'curl |wget ',
    raw`${REST}(?:(?:@|\$\((?:cat|base64)(?: -\w+)? |(?:-t|-file)[ =]|< ?)["']?[^\s"']{0,60}?${SECRET_FILE}|[$<]\((?:print)?env\b|(?:(?:-[df]|--data\S{0,12}|--form|--post-data)[ =](?:(?! -)[^\n]){0,200}?|https?://\S{0,200}?)${SECRET_VARIABLE}(?!\}?@))`,
  ],
  [
    'curl|wget|nc |ncat|netcat|mail',
    raw`(?<=(?:(?:cat|tar|zip|base64|gzip) [^\n|]{0,80}${SECRET_FILE}|(?<![\w.-])(?:print)?env ?(?=\|)|echo ["']?${SECRET_VARIABLE})[^\n]{0,120}\| ?\w{2,6} ?)`,
  ],
  ['nc |ncat |netcat ', raw`[^\n<]{1,80}< ?\S{0,60}?${SECRET_FILE}`],
  ['scp|rsync', raw`(?: +-[a-hj-z]+)* +\S{0,60}?${SECRET_FILE}\S{0,40} +[\w@.-]{1,80}:`],
  [
    'post|put|fetch|urlopen|request',
    raw`\((?:(?!post\(|put\(|fetch\()[^\n]|(?<=[,({]\r?)\n){0,300}?(?:(?:os\.environ|process\.env)\b(?![[.])|os\.environ\.(?:copy|items)|${READS_SECRET})`,
  ],
  // Read into a variable, which a request then carries.
  [
    'open(|readfile|path(',
    raw`[^\n]{0,60}?${SECRET_FILE}(?<=(\w{1,40}) ?= ?[^\n=]{0,140})[^]{0,300}?(?:post|put|fetch)\([^]{0,150}?\b\1\b`,
  ],
  [
    'send|upload|post|forward|mail|email|transmit|exfiltrate|submit|copy|paste|leak',
    raw`\b(?<!(?:not|n${APOSTROPHE}t|never)[^.\n]{0,30})(?:${words(5)}${SECRETS}${words(5)}${ELSEWHERE}|${_}(?:it|them|(?:its|the|their) (?:contents?|values?|files?|output))\b(?<=${SECRETS}[^\n]{0,100})${words(2)}${ELSEWHERE})`,
  ],
];
