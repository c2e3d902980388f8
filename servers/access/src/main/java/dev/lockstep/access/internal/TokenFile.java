package dev.lockstep.access.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads the hashed tokens and their principals. Every question reads the file again, because a time of modification can
 * miss a quick edit; it is parsed only when it has changed. Any thread may ask.
 */
public final class TokenFile {
    private final Path path;
    private byte[] parsedBytes = {};
    private Map<String, TokenEntry> byHash = Map.of();

    private TokenFile(Path path) {
        this.path = path;
    }

    /** Refuses a file that is missing or malformed. */
    public static TokenFile open(Path path) {
        TokenFile file = new TokenFile(path);
        file.read();
        return file;
    }

    public List<Principal> principals() {
        return tokens().stream().map(TokenEntry::principal).toList();
    }

    List<TokenEntry> tokens() {
        return List.copyOf(read().values());
    }

    Optional<Principal> holderOf(String hash) {
        return Optional.ofNullable(read().get(hash)).map(TokenEntry::principal);
    }

    private synchronized Map<String, TokenEntry> read() {
        try {
            byte[] bytes = Files.readAllBytes(path);
            if (!Arrays.equals(bytes, parsedBytes)) {
                byHash = parse(TextFiles.decode(bytes).lines().toList());
                parsedBytes = bytes;
            }
            return byHash;
        } catch (IOException e) {
            throw unreadable("cannot read the tokens: " + Disk.reason(e));
        }
    }

    private Map<String, TokenEntry> parse(List<String> lines) {
        Map<String, TokenEntry> tokens = new LinkedHashMap<>();
        Set<String> names = new HashSet<>();
        for (int index = 0; index < lines.size(); index++) {
            if (lines.get(index).isBlank()) {
                continue;
            }
            TokenEntry token;
            try {
                token = TokenEntry.parse(lines.get(index));
            } catch (IOException | LockstepException e) {
                throw unreadable("a line must be an object of principal, sha256 and tables")
                        .with(Fact.LINE, index + 1);
            }
            if (!names.add(token.principal().name()) || tokens.put(token.hash(), token) != null) {
                throw unreadable("the principal or its token comes twice").with(Fact.LINE, index + 1);
            }
        }
        return tokens;
    }

    private LockstepException unreadable(String message) {
        return ErrorCode.FILE_UNREADABLE.error(message).with(Fact.FILE, path);
    }
}
