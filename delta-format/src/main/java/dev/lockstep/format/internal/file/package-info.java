/**
 * The two shapes of file in a store: journals, which only grow, and documents, which are replaced whole. Both are
 * checksummed and start with a format version. All access goes through a {@code Path}, so a test can supply the file
 * system. Imports rows and errors.
 */
@NullMarked
package dev.lockstep.format.internal.file;

import org.jspecify.annotations.NullMarked;
