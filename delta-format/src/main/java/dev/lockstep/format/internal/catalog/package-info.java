/** What a source knows of its tables: their definitions, its locale, and where views of them could differ from its own answers. */
@NullMarked
package dev.lockstep.format.internal.catalog;

import org.jspecify.annotations.NullMarked;
