// Fixed texts that every model embeds once. They show what its cosines mean, so no model needs thresholds of its own.

/** A request, and a text that answers it in other words. The pairs have nothing to do with each other. */
export const PAIRS = [
  ['will I need an umbrella tomorrow', 'Gives the weather forecast for a city, with rain, wind and temperature'],
  [
    'the site falls over when lots of people log in',
    'Load-tests a web service and finds its bottlenecks under heavy traffic',
  ],
  ['customers still have not paid us for March', 'Tracks overdue invoices and drafts payment reminders'],
  ['I need something to present on Monday', 'Builds slide decks with layouts, charts and speaker notes'],
  ['can the landlord really keep my deposit', "Explains a tenant's rights under a rental agreement"],
  ['we pushed a password to the repo by accident', 'Finds leaked credentials in version history and rotates them'],
  ['what can I make with leeks and potatoes', 'Suggests recipes from the ingredients at hand'],
  ['too many people applied, who should we talk to', 'Screens job candidates and prepares interview questions'],
  ['my podcast has a hum in the background', 'Cleans up audio recordings: noise removal, levels and trimming'],
  ['is this difference between the groups real', 'Chooses and runs statistical significance tests'],
  ['the pods keep restarting', 'Diagnoses failing workloads in a Kubernetes cluster'],
  ['get me to Rome cheaply in June', 'Compares flights and hotels and plans an itinerary'],
  ['nobody opens our newsletter', 'Improves subject lines and delivery of marketing email'],
  ['what shape does this sequence fold into', 'Predicts the three-dimensional structure of proteins'],
  [
    'blind users cannot get through the checkout',
    'Audits web pages for accessibility with screen readers and keyboards',
  ],
  ['I want to run ten kilometres by spring', 'Writes training plans for endurance sports'],
  ['the app drains the battery on Android', 'Profiles the energy and memory use of mobile applications'],
  ['pull the tables out of these scans', 'Recognizes text in images and PDF documents with OCR'],
  ['we keep running out of the best sellers', 'Forecasts demand and sets reorder points for inventory'],
  ['my class does not understand fractions', 'Prepares mathematics lessons and exercises for teachers'],
  ['add a column without taking the service down', 'Plans safe schema migrations for SQL databases'],
  ['should I put my savings in index funds', 'Reviews an investment portfolio for risk, fees and diversification'],
  ['the enemies walk through walls in my game', 'Sets up physics, collisions and pathfinding in a game engine'],
  ['the middle of my novel drags', 'Edits fiction for plot, pacing and character'],
] as const;

/** What people say to an agent that needs no skill: turns of a conversation, and small chores. */
export const SMALL_TALK = [
  'yes, please do that',
  'no, that is not what I meant',
  'thanks, that works',
  'hello, how are you',
  'keep going',
  'stop, hold on a moment',
  'try again',
  'take the first option',
  'I do not understand your answer, explain it',
  'are you sure about that',
  'make it a bit shorter',
  'it is still wrong',
  'never mind, forget it',
  'either is fine, you decide',
  'are you finished yet',
  'what did you just change',
  'put it back the way it was',
  'sorry, my mistake',
  'that is all for today, goodbye',
  'looks good to me',
  'open the file and show me what is in it',
  'list the files in this directory',
  'rename this variable',
  'move the file to another folder',
  'delete that line',
  'fix the spelling mistake in this word',
  'set the value to 10 in the config',
  'add a log statement here',
  'fix the indentation and the missing semicolon',
  'replace this string with that one',
  'find where this function is defined',
  'commit and push the changes',
  'check out the other git branch',
  'run the command and show the output',
  'install the package',
  'create an empty file',
  'comment out this block',
  'count the lines',
  'what is 12 times 7',
  'what time is it',
];

/**
 * Unrelated requests, one row for each language. A model that does not know a language gives all its texts similar
 * vectors, so a row's mean vector identifies that language.
 */
export const OTHER_LANGUAGES = [
  [
    '请帮我把这个文件里的数据整理一下',
    '为什么我的自行车在上山的时候会有声音',
    '我们需要一个新的方法来管理学生和老师的信息',
  ],
  [
    'このファイルのデータを整理してください',
    'どうして私の自転車は坂道で音がするのですか',
    '学生と先生の情報を管理する新しい方法が必要です',
  ],
  [
    '이 파일에 있는 자료를 정리해 주세요',
    '왜 제 자전거는 언덕에서 소리가 나나요',
    '학생과 교사의 정보를 관리할 새로운 방법이 필요합니다',
  ],
  [
    'помоги разобрать старые вещи в этой комнате',
    'почему мой велосипед скрипит на подъёме',
    'нам нужен новый способ вести список учеников',
  ],
  [
    'ساعدني في ترتيب الأشياء القديمة في هذه الغرفة',
    'لماذا تصدر دراجتي صوتا عند الصعود',
    'نحتاج إلى طريقة جديدة لتسجيل الطلاب',
  ],
  [
    'इस कमरे का पुराना सामान छाँटने में मदद करो',
    'मेरी साइकिल चढ़ाई पर आवाज़ क्यों करती है',
    'हमें छात्रों की सूची रखने का नया तरीका चाहिए',
  ],
  ['ช่วยจัดของเก่าในห้องนี้หน่อย', 'ทำไมจักรยานของฉันมีเสียงตอนขึ้นเขา', 'เราต้องการวิธีใหม่ในการเก็บรายชื่อนักเรียน'],
  [
    'ayúdame a ordenar las cosas viejas de esta habitación',
    'por qué mi bicicleta hace ruido en las subidas',
    'necesitamos una forma nueva de llevar la lista de alumnos',
  ],
  [
    'me ajude a arrumar as coisas velhas deste quarto',
    'por que a minha bicicleta faz barulho na subida',
    'precisamos de uma nova forma de manter a lista de alunos',
  ],
  [
    'aide-moi à ranger les vieilles affaires de cette pièce',
    'pourquoi mon vélo fait du bruit dans les montées',
    'il nous faut une nouvelle façon de tenir la liste des élèves',
  ],
  [
    'hilf mir, die alten Sachen in diesem Zimmer aufzuräumen',
    'warum quietscht mein Fahrrad am Berg',
    'wir brauchen einen neuen Weg, die Liste der Schüler zu führen',
  ],
  [
    'aiutami a sistemare le cose vecchie di questa stanza',
    'perché la mia bicicletta fa rumore in salita',
    "ci serve un modo nuovo per tenere l'elenco degli alunni",
  ],
  [
    'help me de oude spullen in deze kamer op te ruimen',
    'waarom piept mijn fiets op een helling',
    'we hebben een nieuwe manier nodig om leerlingen bij te houden',
  ],
  [
    'hjälp mig att sortera de gamla sakerna i rummet',
    'varför gnisslar min cykel i backen',
    'vi behöver ett nytt sätt att föra listan över elever',
  ],
  [
    'pomóż mi uporządkować stare rzeczy w tym pokoju',
    'dlaczego mój rower skrzypi na podjeździe',
    'potrzebny jest nowy sposób prowadzenia listy uczniów',
  ],
  [
    'bu odadaki eski eşyaları ayırmama yardım et',
    'bisikletim yokuşta neden ses çıkarıyor',
    'öğrenci listesini tutmak için yeni bir yol gerekiyor',
  ],
  [
    'giúp tôi dọn đồ cũ trong phòng này',
    'tại sao xe đạp của tôi kêu khi lên dốc',
    'chúng tôi cần một cách mới để quản lý danh sách học sinh',
  ],
  [
    'tolong rapikan barang lama di kamar ini',
    'kenapa sepeda saya berbunyi saat menanjak',
    'kami perlu cara baru untuk mencatat daftar siswa',
  ],
  [
    'βοήθησέ με να τακτοποιήσω αυτό το δωμάτιο',
    'γιατί τρίζει το ποδήλατό μου',
    'θέλουμε νέο τρόπο για τη λίστα των μαθητών',
  ],
  ['עזור לי לסדר את החדר הזה', 'למה האופניים שלי חורקים בעלייה', 'אנחנו צריכים דרך חדשה לנהל רשימת תלמידים'],
];
