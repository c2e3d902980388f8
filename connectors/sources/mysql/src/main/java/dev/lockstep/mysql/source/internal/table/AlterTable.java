package dev.lockstep.mysql.source.internal.table;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.ddl.internal.Cascade;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.MySqlTypeFamily;
import dev.lockstep.mysql.ddl.internal.TextEncoding;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.table.ColumnLayout.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Works out what an ALTER TABLE makes of a table's {@link ColumnLayout}. It knows the actions that leave every row in place, and
 * fails with SCHEMA_CHANGED at any other.
 *
 * <p>The server does not take the actions in turn. Drops and changes name the old columns, and places name the new ones.
 */
final class AlterTable {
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

    /** The actions that only move rows about. Each comes last, and can have commas of its own. */
    private static final String[] ARRANGEMENTS = {
        "order by",
        "add partition",
        "partition by",
        "remove partitioning",
        "coalesce partition",
        "reorganize partition",
        "analyze partition",
        "check partition",
        "optimize partition",
        "rebuild partition"
    };

    private final ColumnLayout before;
    private final List<Slot> slots;
    private final Set<String> altered;
    private final List<Runnable> placements = new ArrayList<>();
    private final List<Cascade> cascades;
    private TextEncoding encoding;

    private AlterTable(ColumnLayout before) {
        this.before = before;
        slots = new ArrayList<>(before.slots());
        altered = new TreeSet<>(before.altered());
        cascades = new ArrayList<>(before.cascades());
        encoding = before.encoding();
    }

    /** @param actions what follows the table's name */
    static ColumnLayout apply(ColumnLayout before, TokenCursor actions) {
        AlterTable alteration = new AlterTable(before);
        List<TokenCursor> items = actions.items().stream()
                .takeWhile(action -> !action.at(ARRANGEMENTS))
                .toList();
        items.stream()
                .filter(action -> action.at(OPTIONS))
                .map(TokenCursor::copy)
                .forEach(alteration::options);
        items.stream().filter(action -> !action.at(OPTIONS)).forEach(alteration::act);
        alteration.placements.forEach(Runnable::run);
        return new ColumnLayout(
                before.stored(),
                List.copyOf(alteration.slots),
                alteration.encoding,
                alteration.altered,
                alteration.cascades);
    }

    private void options(TokenCursor options) {
        if (dropsPrimaryIndex(options.copy())) {
            throw lost("the table's primary key has changed");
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
        if (action.has("primary key")) {
            throw lost("the table's primary key has changed");
        } else if (action.at("drop system versioning", "add system versioning", "drop period for")) {
            throw unknown(action);
        } else if (action.take("add column", "add")) {
            add(action);
        } else if (action.take("drop column", "drop")) {
            existing(action).ifPresent(this::drop);
        } else if (action.take("change column", "change")) {
            existing(action).ifPresent(old -> redefine(old, action));
        } else if (action.take("modify column", "modify")) {
            Optional<Slot> old = existing(action.copy());
            action.take("if exists");
            old.ifPresent(slot -> redefine(slot, action));
        } else if (action.take("rename column")) {
            Optional<Slot> old = existing(action);
            action.take("to");
            old.ifPresent(slot -> replace(slot, slot.column().named(action.name())));
        } else if (action.take("convert to")) {
            convert(encoding.overriddenBy(action));
        } else {
            throw unknown(action);
        }
    }

    private void add(TokenCursor action) {
        boolean ifAbsent = action.take("if not exists");
        for (TokenCursor definition : action.at("(") ? action.group() : List.of(action)) {
            if (!MySqlTable.atConstraint(definition)) {
                Slot added = new Slot(MySqlColumn.read(definition, encoding, List.of()), ColumnLayout.NOT_KEPT);
                if (!ifAbsent || find(before.slots(), added.column().name()).isEmpty()) {
                    placements.add(() -> insert(added, definition));
                }
            }
        }
    }

    private void insert(Slot slot, TokenCursor options) {
        if (find(slots, slot.column().name()).isPresent()) {
            throw lost("the table had a column " + slot.column().name()
                    + " already, so a statement is missing from the log");
        }
        slots.add(placeIn(options), slot);
    }

    private int placeIn(TokenCursor options) {
        return options.has("first")
                ? 0
                : options.after("after")
                        .map(TokenCursor::name)
                        .map(name -> slots.indexOf(find(slots, name).orElseThrow(() -> missing(name))) + 1)
                        .orElse(slots.size());
    }

    private void drop(Slot old) {
        slots.remove(old);
        giveUp(old);
    }

    private void redefine(Slot old, TokenCursor definition) {
        List<String> key = before.isInKey(old) ? List.of(definition.copy().name()) : List.of();
        MySqlColumn column = MySqlColumn.read(definition, encoding, key);
        if (getsNewValues(old.column(), column, definition)) {
            rewrite(old);
        }
        Slot slot = replace(old, column);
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

    private void convert(TextEncoding converted) {
        encoding = converted;
        before.slots().stream()
                .filter(slot -> slot.column().family().hasCharset())
                .forEach(slot -> replace(slot, slot.column().in(converted)));
    }

    /** A column of the key goes on finding its rows if its values stay, even when no view may read it any more. */
    private Slot replace(Slot old, MySqlColumn column) {
        boolean keepsValues = column.keepsValuesOf(old.column());
        if (!keepsValues) {
            rewrite(old);
        } else if (old.place() != ColumnLayout.NOT_KEPT && !column.meansTheSameAs(old.column())) {
            altered.add(before.storedName(old));
        }
        int index = slots.indexOf(old);
        if (index < 0) {
            throw lost("one statement changes the column " + column.name() + " twice");
        }
        slots.set(index, new Slot(column, keepsValues ? old.place() : ColumnLayout.NOT_KEPT));
        return slots.get(index);
    }

    /**
     * Gives up a column whose values change, and every stored generated column, since the server computes those anew.
     */
    private void rewrite(Slot old) {
        giveUp(old);
        before.slots().stream()
                .filter(slot -> slot.column().storage() == MySqlColumn.Storage.STORED)
                .forEach(this::giveUp);
    }

    private void giveUp(Slot old) {
        if (before.isInKey(old)) {
            throw lost("the column " + old.column().name() + " of the table's key has changed");
        }
        if (old.place() != ColumnLayout.NOT_KEPT) {
            altered.add(before.storedName(old));
        }
    }

    /** Moves past the name of an old column, which may be absent only after IF EXISTS. */
    private Optional<Slot> existing(TokenCursor action) {
        boolean ifPresent = action.take("if exists");
        String name = action.name();
        Optional<Slot> slot = find(before.slots(), name);
        if (slot.isEmpty() && !ifPresent) {
            throw missing(name);
        }
        return slot;
    }

    private static Optional<Slot> find(List<Slot> slots, String name) {
        return slots.stream()
                .filter(slot -> slot.column().name().equalsIgnoreCase(name))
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
