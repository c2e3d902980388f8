package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.FormatSymbols;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.sql.internal.ComparedText;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The answers that a source gave about its locale, kept so that planning gives the same result without it.
 *
 * @param zone absent where no database has been asked
 * @param named the collations that a {@code COLLATE} has asked for
 */
public record StoredLocale(
        Optional<String> zone,
        Collation defaultCollation,
        FormatSymbols formatSymbols,
        Map<RelationName, Map<String, Collation>> columns,
        Map<RelationName, Collation> named)
        implements SourceLocale {
    public static final StoredLocale UNKNOWN = new StoredLocale(
            Optional.empty(), SourceLocale.NEUTRAL.defaultCollation(), FormatSymbols.C, Map.of(), Map.of());

    @Override
    public String timeZone() {
        return zone.orElseGet(SourceLocale.NEUTRAL::timeZone);
    }

    @Override
    public Map<String, Collation> collations(RelationName relation) {
        return columns.getOrDefault(relation, Map.of());
    }

    @Override
    public Optional<Collation> findCollation(RelationName name) {
        return Optional.ofNullable(named.get(name));
    }

    public StoredLocale withDefaults(Optional<String> newZone, SourceLocale source) {
        return new StoredLocale(newZone, source.defaultCollation(), source.formatSymbols(), columns, named);
    }

    public StoredLocale withColumns(RelationName relation, Map<String, Collation> collations) {
        if (collations.equals(collations(relation))) {
            return this;
        }
        Map<RelationName, Map<String, Collation>> more = new LinkedHashMap<>(columns);
        more.put(relation, collations);
        return new StoredLocale(zone, defaultCollation, formatSymbols, more, named);
    }

    public StoredLocale withNamed(RelationName name, Collation collation) {
        Map<RelationName, Collation> more = new LinkedHashMap<>(named);
        more.put(name, collation);
        return new StoredLocale(zone, defaultCollation, formatSymbols, columns, more);
    }

    /** A caveat for each column whose text cannot be compared as the source does it. A migration may have brought such a column. */
    public Stream<Caveat> looseText() {
        return columns.entrySet().stream()
                .flatMap(table -> table.getValue().entrySet().stream()
                        .filter(column -> ComparedText.isLooseWithoutWeights(column.getValue()))
                        .map(column -> new Caveat(
                                Caveat.Hazard.LOOSE_TEXT,
                                table.getKey(),
                                Set.of(column.getKey()),
                                "the query compares or groups " + column.getKey() + ", whose collation "
                                        + column.getValue()
                                        + " ignores case or accents, so its rows could differ from the server's")));
    }

    void write(ByteSink out, CollationCodec collations) {
        collations.write(defaultCollation, out.putOptionalString(zone.orElse(null)));
        out.putList(
                formatSymbols.byKeyword().entrySet(),
                symbol -> out.putString(symbol.getKey()).putList(symbol.getValue(), out::putString));
        out.putList(columns.entrySet(), relation -> {
            SchemaCodec.write(relation.getKey(), out);
            collations.writeColumns(relation.getValue(), out);
        });
        out.putList(named.entrySet(), collation -> {
            SchemaCodec.write(collation.getKey(), out);
            collations.write(collation.getValue(), out);
        });
    }

    static StoredLocale read(ByteSource in, CollationCodec collations) {
        return new StoredLocale(
                Optional.ofNullable(in.getOptionalString()),
                collations.read(in),
                new FormatSymbols(in.getMap(in::getString, () -> in.getList(in::getString))),
                in.getMap(() -> SchemaCodec.readName(in), () -> collations.readColumns(in)),
                in.getMap(() -> SchemaCodec.readName(in), () -> collations.read(in)));
    }
}
