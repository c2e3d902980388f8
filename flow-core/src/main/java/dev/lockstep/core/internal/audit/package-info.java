/** Checks, backs up and restores a store that does not change meanwhile. It needs no engine. Imports the catalog, store and views. */
@NullMarked
package dev.lockstep.core.internal.audit;

import org.jspecify.annotations.NullMarked;
