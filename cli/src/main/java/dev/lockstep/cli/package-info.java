/** The {@code lockstep} command, one class a subcommand. It may import every module, and offers no Java API. */
@NullMarked
package dev.lockstep.cli;

import org.jspecify.annotations.NullMarked;
