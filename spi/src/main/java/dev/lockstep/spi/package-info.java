/**
 * What sources and sinks share: their {@linkplain dev.lockstep.spi.ConnectorUrl URLs}, {@linkplain
 * dev.lockstep.spi.ConnectorOptions options} and {@linkplain dev.lockstep.spi.Credentials credentials}, and the {@linkplain
 * dev.lockstep.spi.Providers lookup} of a connector by its URL's scheme.
 *
 * <p>This module holds the contracts between the engine and the code that extends it, so that neither imports the other.
 * It imports only {@code delta-format}.
 */
@NullMarked
package dev.lockstep.spi;

import org.jspecify.annotations.NullMarked;
