import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Model-written notes, each with two topics that it covers. */
export const TARGETS = readFileSync(join(__dirname, '..', 'samples', 'paraphrases.txt'), 'utf8')
  .split('\n')
  .filter((line) => line && !line.startsWith('#'))
  .map((line) => {
    const [Front, Back, sharingATerm, paraphrase] = line.split(' | ') as [
      string,
      string,
      string,
      string,
    ];
    return { fields: { Front, Back }, sharingATerm, paraphrase };
  });

const list = (text: string) => text.split(/,\s+/);

/** Subjects, and the questions that are asked of each with their possible answers. */
const FIELDS: [subjects: string[], questions: Record<string, string[]>][] = [
  [
    list(`metformin, digoxin, furosemide, amiodarone, lithium, heparin, aspirin, morphine, atropine,
      propranolol, verapamil, spironolactone, vancomycin, gentamicin, doxycycline, rifampin, isoniazid,
      acyclovir, fluconazole, methotrexate, cisplatin, tamoxifen, prednisone, omeprazole, ondansetron,
      haloperidol, clozapine, sertraline, diazepam, phenytoin, valproate, levodopa, lidocaine, ketamine,
      atorvastatin, losartan, nitroglycerin, clopidogrel, allopurinol, levothyroxine, ipratropium,
      ceftriaxone, azithromycin, ciprofloxacin, metronidazole, cyclosporine, ibuprofen, theophylline,
      sildenafil, glipizide, mannitol, dopamine, fentanyl, chloroquine, zidovudine, colchicine`),
    {
      'What is the mechanism of X?': list(
        `Blocks sodium channels, Inhibits protein synthesis, Blocks dopamine receptors, Inhibits DNA polymerase, Activates antithrombin, Inhibits cyclooxygenase, Relaxes smooth muscle`,
      ),
      'What is a serious adverse effect of X?': list(
        `Liver failure, Hearing loss, Pulmonary fibrosis, Bleeding, Kidney injury, A prolonged QT interval, Bone marrow suppression, Confusion, A painful rash`,
      ),
      'When is X indicated?': list(
        `Heart failure, Severe infection, Seizures, Chronic pain, High blood pressure, After a transplant, Breast cancer, Nausea`,
      ),
      'How is X eliminated?': list(
        `By the kidney, By hepatic enzymes, In the bile, By plasma esterases`,
      ),
      'Who must avoid X?': list(
        `Pregnant women, Patients with asthma, Young children, Patients with renal failure, Heavy drinkers`,
      ),
      'What is monitored during therapy with X?': list(
        `Serum potassium, The blood count, Plasma concentration, Thyroid function, Blood sugar`,
      ),
      'How is X given?': list(`By mouth, Intravenously, Inhaled, As a skin patch, Into a muscle`),
      'What interacts with X?': list(
        `Grapefruit juice, Alcohol, Antacids, Oral contraceptives, Other anticoagulants`,
      ),
      'How is an overdose of X treated?': list(
        `Dialysis, Activated charcoal, Sodium bicarbonate, Supportive care`,
      ),
    },
  ],
  [
    list(`sarcoidosis, lupus, Crohn disease, ulcerative colitis, pancreatitis, cholecystitis, pericarditis,
      endocarditis, aortic stenosis, atrial fibrillation, heart failure, angina, emphysema, pneumonia,
      pneumothorax, pulmonary embolism, nephrotic syndrome, pyelonephritis, Addison disease,
      Cushing syndrome, acromegaly, hypothyroidism, diabetic ketoacidosis, multiple sclerosis,
      myasthenia gravis, Huntington disease, Alzheimer disease, migraine, epilepsy, stroke, psoriasis,
      melanoma, rheumatoid arthritis, osteoarthritis, osteomalacia, sickle cell anemia, thalassemia,
      hemophilia, leukemia, lymphoma, myeloma, Wilson disease, hemochromatosis, Marfan syndrome,
      Turner syndrome, preeclampsia, endometriosis, ectopic pregnancy, colon cancer, prostate cancer,
      gastritis, diverticulitis, cataract, otitis media, schizophrenia, sepsis, rickets, pellagra,
      encephalitis, bronchiolitis, gastric carcinoma, aortic dissection, sleep apnea, ovarian cysts`),
    {
      'How does X present?': list(
        `Fever and weight loss, Chest pain, Shortness of breath, Abdominal pain and vomiting, Weakness and fatigue, Swollen joints, Headache, Tremor and unsteady gait, Easy bruising`,
      ),
      'Which test confirms X?': list(
        `Biopsy, CT with contrast, Ultrasound, Serum antibodies, Genetic testing, A blood smear, MRI`,
      ),
      'What is the first-line treatment of X?': list(
        `Corticosteroids, Surgery, Intravenous fluids, Antibiotics, Hormone replacement, Anticoagulation, A change of diet`,
      ),
      'What is a risk factor for X?': list(
        `Obesity, Old age, Family history, Alcohol, Diabetes, Radiation, Smoking, Immobility`,
      ),
      'What is a complication of X?': list(
        `Renal failure, Arrhythmia, Infertility, Thrombosis, Perforation, Loss of vision, Fractures, Anemia`,
      ),
      'What causes X?': list(
        `Autoantibodies, An inherited mutation, Chronic inflammation, Ischemia, A viral infection, A vitamin deficiency`,
      ),
      'What does histology show in X?': list(
        `Granulomas, Fibrosis, Necrosis with neutrophils, Amyloid deposits, Atypical cells`,
      ),
      'What do blood tests show in X?': list(
        `Raised white cells, Low hemoglobin, High calcium, Raised bilirubin, Low platelets, High uric acid`,
      ),
      'What is found on examination in X?': list(
        `A murmur, Wheezing, Yellow skin, A tender abdomen, Swollen legs, A fast pulse, Brisk reflexes`,
      ),
      'What can be mistaken for X?': list(
        `A drug reaction, Anxiety, Tuberculosis, A heart attack, Depression`,
      ),
      'What is the prognosis of X?': list(
        `Full recovery in weeks, Relapses and remissions, Slow decline over years, Fatal if untreated`,
      ),
      'Who typically gets X?': list(
        `Young women, Older men, Newborns, Children of school age, Women after menopause`,
      ),
    },
  ],
  [
    list(`Staphylococcus aureus, Streptococcus pyogenes, Escherichia coli, Salmonella, Shigella, Listeria,
      Pseudomonas, Klebsiella, Legionella, Clostridium tetani, Vibrio cholerae, Treponema pallidum,
      Borrelia, Chlamydia, Mycobacterium tuberculosis, Candida, Aspergillus, Giardia, Toxoplasma,
      Schistosoma, influenza virus, measles virus, rabies virus, rotavirus, Epstein-Barr virus,
      cytomegalovirus, hepatitis B virus, dengue virus, poliovirus, herpes simplex virus, Leishmania,
      Campylobacter, Bordetella, Trypanosoma, rubella virus, adenovirus`),
    {
      'How is X transmitted?': list(
        `Respiratory droplets, Contaminated water, Sexual contact, Tick bites, Across the placenta, Blood`,
      ),
      'Which disease does X cause?': list(
        `Watery diarrhea, Pneumonia, Skin ulcers, Fever with a rash, Brain abscess, Urinary infection`,
      ),
      'How is X identified?': list(`Culture, PCR, Serology, Microscopy of stool, An antigen test`),
      'What helps X evade immunity?': list(
        `A capsule, Antigenic variation, Living inside macrophages, An IgA protease`,
      ),
      'Who is most at risk from X?': list(
        `Patients with AIDS, Unborn children, Travellers, People without a spleen`,
      ),
      'How is infection with X prevented?': list(
        `A live vaccine, Hand washing, Cooking food, Prophylactic antibiotics`,
      ),
    },
  ],
  [
    list(`deltoid, biceps, triceps, trapezius, masseter, psoas, gluteus medius, quadriceps, soleus,
      serratus anterior, supraspinatus, sternocleidomastoid, tibialis anterior, pectoralis major,
      latissimus dorsi, lateral rectus, thenar eminence, external oblique, piriformis, brachioradialis`),
    {
      'Which nerve supplies the X?': list(
        `Radial nerve, Ulnar nerve, Femoral nerve, Accessory nerve, Tibial nerve, Axillary nerve`,
      ),
      'What is the action of the X?': list(
        `Flexion, Extension, Abduction, Medial rotation, Elevation`,
      ),
      'Which artery supplies the X?': list(
        `Brachial artery, Femoral artery, Subclavian artery, Internal iliac artery`,
      ),
      'What follows injury to the X?': list(
        `A weak grip, Foot drop, A limp, A winged scapula, Double vision`,
      ),
    },
  ],
  [
    list(`spleen, thymus, liver, pancreas, duodenum, ileum, colon, stomach, esophagus, kidney, bladder,
      adrenal cortex, thyroid, pituitary, hypothalamus, thalamus, amygdala, medulla, retina, cornea,
      trachea, pleura, left atrium, mitral valve, aorta, ovary, testis, uterus, epidermis, bone marrow,
      loop of Henle, glomerulus, basal ganglia, spinal cord, gallbladder, middle ear, lymph node, prostate`),
    {
      'From what does the X develop?': list(
        `Endoderm, Mesoderm, Ectoderm, Neural crest, A pharyngeal pouch`,
      ),
      'Which cells are typical of the X?': list(
        `Columnar epithelium, Squamous epithelium, Endocrine cells, Neurons and glia, Lymphocytes, Smooth muscle`,
      ),
      'How is the X best imaged?': list(`Ultrasound, MRI, CT, Endoscopy`),
      'Which tumor arises in the X?': list(
        `Adenocarcinoma, Adenoma, Sarcoma, Squamous carcinoma, Glioma`,
      ),
      'How does the X change with age?': list(
        `It atrophies, It calcifies, Fat replaces it, Its blood flow falls`,
      ),
    },
  ],
  [
    list(`cortisol, aldosterone, glucagon, prolactin, growth hormone, thyroxine, calcitonin, gastrin,
      secretin, leptin, estrogen, progesterone, testosterone, renin, histamine, serotonin, acetylcholine,
      somatostatin, parathyroid hormone, angiotensin II, norepinephrine, nitric oxide, interferon,
      prostaglandin, cholecystokinin, ghrelin, natriuretic peptide, glutamate`),
    {
      'What triggers the release of X?': list(
        `Stress, Low blood sugar, A meal, Low blood pressure, Sleep, Tissue injury`,
      ),
      'Which receptor does X use?': list(
        `A nuclear receptor, A G protein-coupled receptor, A tyrosine kinase, An ion channel`,
      ),
      'What does an excess of X cause?': list(
        `Hypertension, Weight gain, Diarrhea, Bone loss, Flushing, Missed periods`,
      ),
      'What is X made from?': list(`Cholesterol, Tyrosine, A larger peptide, Arachidonic acid`),
      'Where does X mainly act?': list(
        `The kidney, The liver, The gut, Blood vessels, The brain, The uterus`,
      ),
    },
  ],
  [
    list(`the citric acid cycle, gluconeogenesis, glycogen synthesis, glycogenolysis, the urea cycle,
      beta oxidation, fatty acid synthesis, ketogenesis, the pentose phosphate pathway, heme synthesis,
      purine synthesis, cholesterol synthesis, transcription, splicing, mismatch repair, mitosis,
      collagen synthesis, oxidative phosphorylation, autophagy, phagocytosis, complement activation,
      fibrinolysis, wound healing, lipolysis, the Cori cycle, pyrimidine synthesis, endocytosis, protein folding`),
    {
      'Where in the cell does X happen?': list(
        `The cytosol, The mitochondrial matrix, The nucleus, The endoplasmic reticulum, Lysosomes`,
      ),
      'Which kind of enzyme controls X?': list(
        `A kinase, A carboxylase, A dehydrogenase, A protease, A polymerase`,
      ),
      'What inhibits X?': list(`ATP, Insulin, Its own product, Fasting, Low oxygen`),
      'Which cofactor does X need?': list(`Thiamine, Biotin, NADPH, Vitamin B6, Zinc, Iron`),
      'What follows a defect in X?': list(
        `Hypoglycemia, Lactic acidosis, Muscle cramps, Early cancers, Recurrent infections`,
      ),
    },
  ],
];

/** Notes from the targets' fields, in their style and words. Answers are dealt out in turn, so most are untrue. */
export const DISTRACTORS = FIELDS.flatMap(([subjects, questions]) =>
  Object.entries(questions).flatMap(([question, answers]) =>
    subjects.map((subject, at) => ({
      Front: question.replace(/\bX\b/, subject),
      Back: answers[at % answers.length]!,
    })),
  ),
);
