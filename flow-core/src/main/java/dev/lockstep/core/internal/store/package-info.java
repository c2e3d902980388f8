/** A store's folder, lock and small files, and what an engine takes from its surroundings. Imports the catalog. */
@NullMarked
package dev.lockstep.core.internal.store;

import org.jspecify.annotations.NullMarked;
