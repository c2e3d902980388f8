/**
 * Works out the catalog that a flow, a rebuild or a restart leads to. It plans views against their sources' tables,
 * locales and the installed Java functions, and writes nothing.
 */
@NullMarked
package dev.lockstep.core.internal.catalog.activation;

import org.jspecify.annotations.NullMarked;
