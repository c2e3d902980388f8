package dev.lockstep.access;

import dev.lockstep.access.internal.Principal;
import dev.lockstep.access.internal.Right;
import dev.lockstep.access.internal.TokenEditor;
import dev.lockstep.access.internal.TokenFile;
import dev.lockstep.format.error.ErrorCode;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A file of hashed tokens and their rights, as {@code lockstep token} keeps it. Each edit is durable and atomic, and a running
 * server heeds it at its next batch.
 *
 * <pre>{@code
 * TokenStore tokens = TokenStore.in(Path.of("tokens.jsonl"));
 * String secret = tokens.create("ann", List.of("orders", "billing.*"));
 * tokens.revoke("ann", List.of("orders"));
 * }</pre>
 *
 * <p>A right is {@code TABLE}, {@code SCHEMA.TABLE}, {@code SCHEMA.*} or {@code *}.
 */
public final class TokenStore {
    private final TokenEditor editor;

    private TokenStore(Path file) {
        this.editor = new TokenEditor(file);
    }

    /** The tokens in a file, which the first {@link #create} makes. */
    public static TokenStore in(Path file) {
        return new TokenStore(file);
    }

    /**
     * Adds a principal.
     *
     * @return its token, which is stored nowhere and cannot be shown again
     */
    public String create(String principal, List<String> rights) {
        return editor.create(principal, parse(rights));
    }

    /** Gives a principal more rights. */
    public void grant(String principal, List<String> rights) {
        editor.grant(principal, parse(rights));
    }

    /** Takes rights away. It refuses one that the principal lacks, or would keep through a wider right. */
    public void revoke(String principal, List<String> rights) {
        editor.revoke(principal, parse(rights));
    }

    /** Removes a principal and its token. */
    public void revoke(String principal) {
        editor.revoke(principal);
    }

    /** Each principal's rights, in the order of the file. */
    public Map<String, List<String>> list() {
        Map<String, List<String>> rights = new LinkedHashMap<>();
        for (Principal principal : TokenFile.open(editor.path()).principals()) {
            rights.put(
                    principal.name(),
                    principal.rights().stream().map(Right::toString).toList());
        }
        return Collections.unmodifiableMap(rights);
    }

    private static List<Right> parse(List<String> rights) {
        if (rights.isEmpty()) {
            throw ErrorCode.BAD_ARGUMENT.error("give at least one right, or * for all");
        }
        return rights.stream().map(Right::parse).toList();
    }
}
