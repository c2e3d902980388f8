package dev.lockstep.postgres.source.internal.catalog;

/**
 * The version of a row of the catalog. DDL that is undone leaves the row's content as it was, but not its xmin.
 *
 * @param transaction the row's xmin, or {@link TableOrigin#UNKNOWN}
 * @param content a hash of the row, or {@link TableOrigin#UNKNOWN}
 */
public record CatalogStamp(long transaction, long content) {
    static final CatalogStamp UNKNOWN = new CatalogStamp(TableOrigin.UNKNOWN, TableOrigin.UNKNOWN);

    public boolean isWrittenSince(CatalogStamp earlier) {
        return earlier.transaction != TableOrigin.UNKNOWN && transaction != earlier.transaction;
    }

    public boolean isChangedBackSince(CatalogStamp earlier) {
        return isWrittenSince(earlier) && content == earlier.content;
    }
}
