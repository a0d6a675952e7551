/** The names of the site's files. */
declare const FILES: string[];
/** Changes with any of their contents. */
declare const VERSION: string;
