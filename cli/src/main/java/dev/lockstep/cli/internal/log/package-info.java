/**
 * The command's log on standard error: its own records, and those of the libraries beneath it. Logback is loaded only
 * when a record needs it, so a short command does not pay for it.
 */
@NullMarked
package dev.lockstep.cli.internal.log;

import org.jspecify.annotations.NullMarked;
