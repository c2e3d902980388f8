package dev.lockstep.mysql.ddl.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Classifies a statement that a binary log holds as text: which tables it touches, and how. The live source reads such
 * statements from the log, and files and topics from Debezium's schema change records.
 */
public final class MySqlStatement {
    /** What a statement does to one table. */
    public enum Effect {
        NONE,
        /** A table of this name was made, without rows. */
        CREATION,
        /** Its definition has changed as the {@linkplain #actions actions} say. No row was added or removed. */
        ALTERATION,
        TRUNCATION,
        /** It is gone, or was replaced by an empty one. */
        DROP,
        /** It has left its name, or another table has taken it. */
        RENAMING,
        /** Some of its rows may have changed with no event, and with them its definition. */
        HIDDEN_CHANGE;

        /** Whether the table is left without rows, so that later events tell all. */
        public boolean empties() {
            return this == TRUNCATION || this == DROP;
        }
    }

    /** A table has got another name. */
    public record Rename(RelationName from, RelationName to) {}

    private static final String[] PARTITION_CHANGES = {
        "truncate partition",
        "drop partition",
        "exchange partition",
        "convert partition",
        "convert table",
        "repair partition",
        "discard partition",
        "import partition",
        "discard tablespace",
        "import tablespace"
    };

    private final TokenCursor whole;
    private final @Nullable String database;
    private final List<RelationName> tables = new ArrayList<>();
    private final List<Rename> renames = new ArrayList<>();
    private @Nullable RelationName altered;
    private @Nullable RelationName created;
    private boolean ignoresErrors;
    private @Nullable String droppedDatabase;
    private Effect effect = Effect.NONE;
    private String cause = "";
    private TokenCursor actions = TokenCursor.of("");
    private List<Cascade> cascades = List.of();
    private @Nullable DataChange dataChange;
    private boolean isUnreadable;
    private boolean replacesProgram;

    private MySqlStatement(String sql, @Nullable String database) {
        this.database = database;
        whole = TokenCursor.of(sql);
        try {
            TokenCursor words = whole.copy();
            while (words.take("set statement")) {
                words = words.after("for").orElse(words);
            }
            read(words);
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.SQL_SYNTAX) {
                throw e;
            }
            isUnreadable = true;
            altered = null;
            renames.clear();
            is(Effect.HIDDEN_CHANGE, "a statement that names the table cannot be read");
        }
    }

    /**
     * A statement that cannot be read is a hidden change of every table that it mentions.
     *
     * @param database the session's, which is that of the names without one
     */
    public static MySqlStatement of(String sql, @Nullable String database) {
        return new MySqlStatement(sql, database == null || database.isEmpty() ? null : database);
    }

    /** What it does to the tables that it touches. */
    public Effect effect() {
        return effect;
    }

    /**
     * What it does to a table by name. A {@linkplain #dataChange change of data} can reach further. A name without a
     * database stands for its namesakes in all.
     *
     * @param ignoresCase whether the server does, or may do, so in the names of tables
     */
    public Effect effectOn(RelationName table, boolean ignoresCase) {
        boolean isTouched = isUnreadable
                ? whole.mentions(table.name())
                : droppedDatabase != null
                        ? isSame(droppedDatabase, table.schema(), ignoresCase)
                        : tables.stream()
                                .anyMatch(named -> isSame(named.name(), table.name(), ignoresCase)
                                        && isSame(named.schema(), table.schema(), ignoresCase));
        return isTouched ? effect : Effect.NONE;
    }

    private static boolean isSame(@Nullable String name, @Nullable String other, boolean ignoresCase) {
        return name == null || other == null || (ignoresCase ? name.equalsIgnoreCase(other) : name.equals(other));
    }

    /** The effect for people, as in "the table was dropped". It holds none of the statement's values. */
    public String cause() {
        return cause;
    }

    /** The table to which the {@linkplain #actions actions} apply, by the name that it had. */
    public Optional<RelationName> alteredTable() {
        return Optional.ofNullable(altered);
    }

    /** Whether it makes, alters or renames some table. */
    public boolean definesTables() {
        return altered != null || created != null || !renames.isEmpty();
    }

    /** Whether it is an ALTER IGNORE TABLE, which drops the rows that do not fit. */
    public boolean ignoresErrors() {
        return ignoresErrors;
    }

    /** The table that it makes, or would make if there were none. */
    public Optional<RelationName> createdTable() {
        return Optional.ofNullable(created);
    }

    /** In the order in which they take effect. */
    public List<Rename> renames() {
        return List.copyOf(renames);
    }

    /** What follows the table's name in an ALTER TABLE. */
    public TokenCursor actions() {
        return actions.copy();
    }

    /** The foreign keys with an action that an ALTER TABLE adds, or that a new table has. */
    public List<Cascade> addedCascades() {
        return cascades;
    }

    /** Present if the log has this statement in place of the rows that it changed. */
    public Optional<DataChange> dataChange() {
        return Optional.ofNullable(dataChange);
    }

    /** Whether it removes or redefines a trigger or a view. */
    public boolean replacesProgram() {
        return replacesProgram;
    }

    private void is(Effect found, String why) {
        effect = found;
        cause = why;
    }

    private void read(TokenCursor words) {
        if (words.take("truncate table", "truncate")) {
            takeTable(words);
            is(Effect.TRUNCATION, "the table was truncated");
        } else if (words.take("rename table", "rename tables")) {
            for (TokenCursor pair : words.items()) {
                RelationName from = takeTable(pair);
                pair.after("to").ifPresent(to -> renames.add(new Rename(from, takeTable(to))));
            }
            isRenaming();
        } else if (words.take("drop")) {
            drop(words);
        } else if (words.take("alter")) {
            alter(words);
        } else if (words.take("create or replace")) {
            create(words, true);
        } else if (words.take("create")) {
            create(words, false);
        } else {
            DataChange.read(words, database).ifPresent(this::isDataChange);
        }
    }

    private void isRenaming() {
        is(Effect.RENAMING, "the table was renamed, or swapped with another");
    }

    private void isDataChange(DataChange change) {
        dataChange = change;
        tables.addAll(change.targets());
        is(
                Effect.HIDDEN_CHANGE,
                "a session with a binlog_format other than ROW has logged a statement in place of its rows");
    }

    private void drop(TokenCursor words) {
        if (words.take("table", "tables")) {
            words.items().forEach(this::takeTable);
            is(Effect.DROP, "the table was dropped");
        } else if (words.take("database", "schema")) {
            dropDatabase(words);
        } else if (words.take("index if exists", "index")) {
            if (words.name().equalsIgnoreCase("primary")) {
                altered = words.after("on").map(this::takeTable).orElse(null);
                actions = TokenCursor.of("DROP PRIMARY KEY");
                is(Effect.ALTERATION, "the table's primary key was dropped");
            }
        } else {
            replacesProgram = words.at("trigger", "view");
        }
    }

    private void dropDatabase(TokenCursor words) {
        words.take("if exists");
        droppedDatabase = words.name();
        is(Effect.DROP, "the table's database was dropped");
    }

    private void create(TokenCursor words, boolean replaces) {
        boolean isTemporary = words.take("temporary");
        if (words.take("table", "sequence")) {
            boolean isSure = !words.take("if not exists") && !isTemporary;
            RelationName name = words.relationName(database);
            // In a log of rows, the server words this statement anew and leaves the query out.
            Optional<TokenCursor> query = words.anywhereAfter("select");
            if (query.isPresent()) {
                isDataChange(new DataChange(List.of(), query.get().calls(), false));
            } else if (isSure) {
                is(replaces ? Effect.DROP : Effect.CREATION, "the table was replaced");
                cascades = words.at("(")
                        ? words.group().stream()
                                .flatMap(element -> Cascade.of(element).stream())
                                .toList()
                        : List.of();
            }
            if (!isTemporary) {
                tables.add(name);
                created = name;
            }
        } else if (replaces && words.take("database", "schema")) {
            dropDatabase(words);
        } else {
            replacesProgram = replaces && words.has("trigger", "view");
        }
    }

    private void alter(TokenCursor words) {
        words.take("online");
        ignoresErrors = words.take("ignore");
        words.take("online");
        if (!words.take("table")) {
            replacesProgram = words.has("view");
            return;
        }
        RelationName table = takeTable(words);
        altered = table;
        if (words.take("wait")) {
            words.next();
        }
        words.take("nowait");
        actions = words.copy();
        cascades = actions().items().stream()
                .flatMap(action -> Cascade.addedBy(action).stream())
                .toList();
        if (ignoresErrors) {
            is(Effect.HIDDEN_CHANGE, "ALTER IGNORE TABLE may have deleted or changed rows");
        } else {
            is(Effect.ALTERATION, "the table was altered");
        }
        words.items().forEach(action -> act(table, action));
    }

    private void act(RelationName table, TokenCursor action) {
        if (action.has(PARTITION_CHANGES) || reorganizesLists(action)) {
            action.after("with table", "to table", "convert table").ifPresent(this::takeTable);
            is(Effect.HIDDEN_CHANGE, "the table was changed by a statement on its partitions or its tablespace");
        } else if (action.has("engine = blackhole", "engine blackhole")) {
            is(Effect.HIDDEN_CHANGE, "the table was given an engine that keeps no rows");
        } else if (!action.at("rename column", "rename index", "rename key")
                && action.take("rename to", "rename as", "rename =", "rename")) {
            // Of several new names in one statement, the last counts.
            renames.clear();
            renames.add(new Rename(table, takeTable(action)));
            isRenaming();
        }
    }

    /** The server deletes the rows that fit none of the new lists. New ranges must cover the old ones, so they lose none. */
    private static boolean reorganizesLists(TokenCursor action) {
        return action.anywhereAfter("values in").isPresent() && !action.has("add partition", "partition by");
    }

    private RelationName takeTable(TokenCursor words) {
        words.take("if exists");
        RelationName name = words.relationName(database);
        tables.add(name);
        return name;
    }
}
