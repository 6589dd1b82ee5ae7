#!/usr/bin/env node
// With no flag for another mode, the program serves HTTP.
require('../dist/main-http.js');
