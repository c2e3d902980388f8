package dev.lockstep.expressions.internal.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Jsonb;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A change at the end of a path in a jsonb. Where the path breaks off before its last step, nothing changes. */
public final class JsonbPathEdit {
    public enum Action {
        DELETE,
        REPLACE,
        /** Replaces, or adds where there is nothing. */
        SET,
        INSERT_BEFORE,
        INSERT_AFTER;

        boolean inserts() {
            return this == INSERT_BEFORE || this == INSERT_AFTER;
        }

        boolean creates() {
            return this == SET || inserts();
        }
    }

    private final List<@Nullable Object> path;
    private final Action action;
    private final byte[] replacement;

    private JsonbPathEdit(List<@Nullable Object> path, Action action, byte[] replacement) {
        this.path = path;
        this.action = action;
        this.replacement = replacement;
    }

    /** Each step of the path is UTF-8 or null. A deletion ignores the replacement. */
    public static byte[] apply(byte[] value, List<@Nullable Object> path, Action action, byte[] replacement) {
        JsonbEdits.requireContainer(value);
        boolean isEmpty = value.length == "[]".length();
        return path.isEmpty() || (isEmpty && !action.creates())
                ? value
                : new JsonbPathEdit(path, action, replacement).edit(value, 0);
    }

    private byte[] edit(byte[] value, int level) {
        Jsonb.checkDepth(level);
        if (!(path.get(level) instanceof byte[] step)) {
            throw faultyStep(level, "is null");
        } else if (Jsonb.shape(value) == Jsonb.Shape.OBJECT) {
            return editObject(Jsonb.members(value), new String(step, UTF_8), level);
        } else if (Jsonb.shape(value) == Jsonb.Shape.ARRAY) {
            int index = JsonFlavor.index(step).orElseThrow(() -> faultyStep(level, "is not an integer"));
            return editArray(Jsonb.elements(value), index, level);
        }
        return value;
    }

    private byte[] editObject(Map<String, byte[]> members, String key, int level) {
        if (level < path.size() - 1) {
            members.computeIfPresent(key, (unused, member) -> edit(member, level + 1));
        } else if (action == Action.DELETE) {
            members.remove(key);
        } else if (action.inserts() && members.containsKey(key)) {
            throw ErrorCode.VALUE_INVALID.error("jsonb_insert cannot replace an existing key");
        } else if (action.creates() || members.containsKey(key)) {
            members.put(key, replacement);
        }
        return Jsonb.object(members);
    }

    private byte[] editArray(List<byte[]> elements, int index, int level) {
        int place = index < 0 ? elements.size() + index : index;
        boolean isLast = level == path.size() - 1;
        if (place < 0 || place >= elements.size()) {
            if (isLast && action.creates()) {
                elements.add(place < 0 ? 0 : elements.size(), replacement);
            }
        } else if (!isLast) {
            elements.set(place, edit(elements.get(place), level + 1));
        } else if (action == Action.DELETE) {
            elements.remove(place);
        } else if (action.inserts()) {
            elements.add(action == Action.INSERT_AFTER ? place + 1 : place, replacement);
        } else {
            elements.set(place, replacement);
        }
        return Jsonb.array(elements);
    }

    private static LockstepException faultyStep(int level, String fault) {
        return ErrorCode.VALUE_INVALID.error("path element at position " + (level + 1) + " " + fault);
    }
}
