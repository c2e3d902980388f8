/** Builds each view and keeps it in step with the log. Imports the catalog, the store and the modules below. */
@NullMarked
package dev.lockstep.core.internal.view;

import org.jspecify.annotations.NullMarked;
