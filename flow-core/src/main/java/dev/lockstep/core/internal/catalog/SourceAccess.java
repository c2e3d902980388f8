package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.source.Source;
import dev.lockstep.format.internal.type.Catalog;
import java.util.Optional;

/**
 * What an activation can get from a source.
 *
 * @param takesSnapshots whether there is one, to copy the tables that the store lacks
 * @param catalog its own table definitions, if it has any
 */
public record SourceAccess(boolean takesSnapshots, Optional<Catalog> catalog) {
    public static final SourceAccess NONE = new SourceAccess(false, Optional.empty());

    public static SourceAccess of(Source source) {
        return new SourceAccess(true, source.catalog());
    }
}
