export const SCORE_NAMES = [
  "clump_thickness",
  "cell_size_uniformity",
  "cell_shape_uniformity",
  "marginal_adhesion",
  "single_epithelial_cell_size",
  "bare_nuclei",
  "bland_chromatin",
  "normal_nucleoli",
  "mitoses",
];

const message = (text, sender = "") => ({ text, sender });
const sample = (...scores) => Object.fromEntries(SCORE_NAMES.map((name, at) => [name, scores[at]]));

export const EXAMPLES = {
  sms: {
    "Parcel scam": message("Your parcel is held. Pay the 1.99 fee at parcel-fee.example/r", "+44 7700 900123"),
    Promotion: message("Weekend sale! 40% off all shoes until Sunday. Reply STOP to opt out"),
    "Sign-in code": message("482913 is your verification code. Don't share it with anyone."),
    "Spanish scam": message("Su cuenta ha sido bloqueada. Verifique sus datos en banco-seguro.example/acceso"),
    Chat: message("Running ten minutes late, sorry! Can you get us a table?"),
  },
  cancer: {
    Benign: sample(5, 1, 1, 1, 2, 1, 3, 1, 1),
    Borderline: sample(5, 3, 3, 2, 3, 3, 3, 2, 1),
    Malignant: sample(8, 10, 10, 8, 7, 10, 9, 7, 1),
    Incomplete: sample(7, 5, 6, 3, 4, "", 6, 4, 1),
  },
};
