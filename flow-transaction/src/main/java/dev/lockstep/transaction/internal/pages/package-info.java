/** The file of a run: labelled blocks in checksummed pages. MapDB is used here alone. Imports only delta-format. */
@NullMarked
package dev.lockstep.transaction.internal.pages;

import org.jspecify.annotations.NullMarked;
