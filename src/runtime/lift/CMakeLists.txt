brook_library(lift FOLDERS analyses from_il passes USES brook_il brook_opt)
