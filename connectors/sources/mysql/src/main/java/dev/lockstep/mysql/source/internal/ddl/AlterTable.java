package dev.lockstep.mysql.source.internal.ddl;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.ddl.internal.Cascade;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.MySqlTypeFamily;
import dev.lockstep.mysql.ddl.internal.TextEncoding;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Works out what an ALTER TABLE makes of a table's columns and key. It knows the actions that leave every row in place, and fails
 * with SCHEMA_CHANGED at any other. The table's name is left to {@link Renames}, and its partitions to {@link Partitioning}.
 *
 * <p>The server does not take the actions in turn. Drops and changes name the old columns, and places and keys the new ones.
 */
public final class AlterTable {
    /** The actions that leave the columns as they are. One can be followed by more options without a comma. */
    private static final String[] OPTIONS = {
        "engine",
        "default",
        "character set",
        "charset",
        "collate",
        "algorithm",
        "lock",
        "force",
        "comment",
        "auto_increment",
        "row_format",
        "key_block_size",
        "stats_persistent",
        "stats_auto_recalc",
        "stats_sample_pages",
        "max_rows",
        "min_rows",
        "avg_row_length",
        "pack_keys",
        "checksum",
        "compression",
        "page_compressed",
        "page_compression_level",
        "encryption",
        "encrypted",
        "tablespace",
        "enable keys",
        "disable keys",
        "with validation",
        "without validation",
        "alter",
        "rename index",
        "rename key",
        "drop index",
        "drop key",
        "drop foreign key",
        "drop check",
        "drop constraint"
    };

    /** The clauses that leave the columns as they are. Each comes last, and can have commas of its own. */
    private static final String[] ARRANGEMENTS = {
        "order by",
        "add partition",
        "drop partition",
        "truncate partition",
        "partition by",
        "remove partitioning",
        "coalesce partition",
        "reorganize partition",
        "analyze partition",
        "check partition",
        "optimize partition",
        "rebuild partition"
    };

    private final MySqlTable before;
    private final List<Slot> slots = new ArrayList<>();
    private final List<Runnable> placements = new ArrayList<>();
    private final List<Cascade> cascades;
    private final Set<String> rewritten = new TreeSet<>();
    private TextEncoding encoding;
    private boolean convertsText;
    private boolean dropsKey;
    private List<String> addedKey = List.of();

    /** @param rewritten the old names of the columns that are still there, but whose values may have changed */
    public record Result(MySqlTable table, Set<String> rewritten) {}

    /** A column of the new table, and the old one that it comes from. */
    private static final class Slot {
        final @Nullable MySqlColumn old;
        MySqlColumn column;

        Slot(@Nullable MySqlColumn old, MySqlColumn column) {
            this.old = old;
            this.column = column;
        }
    }

    private AlterTable(MySqlTable before) {
        this.before = before;
        before.columns().forEach(column -> slots.add(new Slot(column, column)));
        cascades = new ArrayList<>(before.cascades());
        encoding = before.encoding();
    }

    /** @param actions what follows the table's name */
    public static Result apply(MySqlTable before, TokenCursor actions, TypeChanges types) {
        AlterTable alteration = new AlterTable(before);
        List<TokenCursor> items = actions.before(ARRANGEMENTS).items();
        items.stream()
                .filter(action -> action.at(OPTIONS) || action.at("convert to"))
                .map(TokenCursor::copy)
                .forEach(alteration::options);
        items.stream().filter(action -> !action.at(OPTIONS)).forEach(alteration::act);
        alteration.placements.forEach(Runnable::run);
        return alteration.finish(types);
    }

    private Result finish(TypeChanges types) {
        List<String> key = key();
        for (Slot slot : slots) {
            if (convertsText && slot.column.family().hasCharset()) {
                slot.column = TypeChanges.converted(slot.column, encoding);
            }
            if (key.contains(slot.column.name())) {
                slot.column = slot.column.notNull();
            }
            if (slot.old != null && !types.keepsValues(slot.old, slot.column)) {
                rewritten.add(slot.old.name());
            }
        }
        if (!rewritten.isEmpty()
                || slots.stream()
                        .anyMatch(slot -> slot.old != null && !TypeChanges.computesAlike(slot.old, slot.column))) {
            before.columns().stream()
                    .filter(column -> column.storage() == MySqlColumn.Storage.STORED)
                    .forEach(generated -> rewritten.add(generated.name()));
        }
        return new Result(
                new MySqlTable(
                        before.name(),
                        slots.stream().map(slot -> slot.column).toList(),
                        key,
                        before.engine(),
                        encoding,
                        cascades.stream()
                                .map(cascade ->
                                        cascade.renaming(name -> newNameOf(name).orElse(name)))
                                .toList(),
                        before.isVersioned()),
                rewritten);
    }

    private List<String> key() {
        if (!addedKey.isEmpty() && (dropsKey || before.key().isEmpty())) {
            return addedKey.stream()
                    .map(name -> present(name)
                            .orElseThrow(() -> missing(name))
                            .column
                            .name())
                    .toList();
        }
        return dropsKey
                ? List.of()
                : before.key().stream()
                        .map(name -> newNameOf(name)
                                .orElseThrow(() -> lost("the column " + name + " of the table's key was dropped")))
                        .toList();
    }

    private void options(TokenCursor options) {
        if (dropsPrimaryIndex(options.copy())) {
            dropsKey = true;
        } else if (options.take("drop foreign key", "drop constraint")) {
            options.take("if exists");
            String name = options.name();
            cascades.removeIf(cascade -> cascade.constraint().equalsIgnoreCase(name));
        } else if (!options.at("alter", "drop", "rename")) {
            if (options.option("engine")
                            .filter(engine -> !engine.equals("innodb"))
                            .isPresent()
                    || options.has("system versioning")) {
                throw lost("the table's engine or versioning has changed");
            }
            encoding = encoding.overriddenBy(options);
        }
    }

    private static boolean dropsPrimaryIndex(TokenCursor action) {
        boolean dropsIndex = action.take("drop index", "drop key", "drop constraint");
        action.take("if exists");
        return dropsIndex && action.name().equalsIgnoreCase("primary");
    }

    private void act(TokenCursor action) {
        if (action.at("drop system versioning", "add system versioning", "drop period for")) {
            throw unknown(action);
        } else if (action.take("drop primary key")) {
            dropsKey = true;
        } else if (action.take("add column", "add")) {
            add(action);
        } else if (action.take("drop column", "drop")) {
            existing(action).ifPresent(slots::remove);
        } else if (action.take("change column", "change")) {
            existing(action).ifPresent(slot -> redefine(slot, action));
        } else if (action.take("modify column", "modify")) {
            Optional<Slot> old = existing(action.copy());
            action.take("if exists");
            old.ifPresent(slot -> redefine(slot, action));
        } else if (action.take("rename column")) {
            Optional<Slot> old = existing(action);
            action.take("to");
            old.ifPresent(slot -> slot.column = slot.column.named(action.name()));
        } else if (action.take("convert to")) {
            convertsText = true;
        } else if (!action.at("rename")) {
            throw unknown(action);
        }
    }

    private void add(TokenCursor action) {
        boolean ifAbsent = action.take("if not exists");
        for (TokenCursor definition : action.at("(") ? action.group() : List.of(action)) {
            if (MySqlTable.atConstraint(definition)) {
                noteKey(MySqlTable.keyOf(definition));
            } else if (!ifAbsent
                    || before.names().stream().noneMatch(definition.copy().name()::equalsIgnoreCase)) {
                Slot added = new Slot(null, read(definition));
                placements.add(() -> insert(added, definition));
            }
        }
    }

    /** Among a column's options, KEY alone means PRIMARY KEY. */
    private MySqlColumn read(TokenCursor definition) {
        MySqlColumn column = MySqlColumn.read(definition, encoding, List.of());
        if (definition.has("primary key") || (definition.has("key") && !definition.has("unique key"))) {
            noteKey(List.of(column.name()));
        }
        return column;
    }

    private void noteKey(List<String> columns) {
        addedKey = columns.isEmpty() ? addedKey : columns;
    }

    private void insert(Slot slot, TokenCursor options) {
        if (present(slot.column.name()).isPresent()) {
            throw lost("the table had a column " + slot.column.name()
                    + " already, so a statement is missing from the log");
        }
        slots.add(placeIn(options), slot);
    }

    private int placeIn(TokenCursor options) {
        return options.has("first")
                ? 0
                : options.after("after")
                        .map(TokenCursor::name)
                        .map(name -> slots.indexOf(present(name).orElseThrow(() -> missing(name))) + 1)
                        .orElse(slots.size());
    }

    private void redefine(Slot slot, TokenCursor definition) {
        MySqlColumn old = requireNonNull(slot.old);
        slot.column = read(definition);
        if (getsNewValues(old, slot.column, definition)) {
            rewritten.add(old.name());
        }
        if (definition.has("first", "after")) {
            placements.add(() -> {
                slots.remove(slot);
                slots.add(placeIn(definition), slot);
            });
        }
    }

    /**
     * A generated column has a new expression. A new counter numbers the rows that have null or 0. Where a TIMESTAMP is NOT NULL
     * unless it says otherwise, as in MariaDB before 10.10, its nulls become the present time.
     */
    private static boolean getsNewValues(MySqlColumn old, MySqlColumn column, TokenCursor options) {
        return column.storage() != MySqlColumn.Storage.PLAIN
                || (column.isCounter() && !old.isCounter())
                || (column.family() == MySqlTypeFamily.TIMESTAMP && old.nullable() && !options.has("null"));
    }

    /** Moves past the name of an old column, which may be absent only after IF EXISTS. */
    private Optional<Slot> existing(TokenCursor action) {
        boolean ifPresent = action.take("if exists");
        String name = action.name();
        Optional<Slot> slot = comingFrom(name);
        if (slot.isEmpty() && !ifPresent) {
            throw missing(name);
        }
        return slot;
    }

    private Optional<Slot> comingFrom(String oldName) {
        return slots.stream()
                .filter(slot -> slot.old != null && slot.old.name().equalsIgnoreCase(oldName))
                .findFirst();
    }

    private Optional<String> newNameOf(String oldName) {
        return comingFrom(oldName).map(slot -> slot.column.name());
    }

    private Optional<Slot> present(String name) {
        return slots.stream()
                .filter(slot -> slot.column.name().equalsIgnoreCase(name))
                .findFirst();
    }

    private static LockstepException missing(String column) {
        return lost("the table had no column " + column + ", so a statement is missing from the log");
    }

    private static LockstepException unknown(TokenCursor action) {
        return lost("an ALTER TABLE may have changed rows with no trace in the log: " + action.brief());
    }

    private static LockstepException lost(String cause) {
        return ErrorCode.SCHEMA_CHANGED.error(cause);
    }
}
