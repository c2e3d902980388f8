package dev.lockstep.format.internal.file;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.row.ByteSink;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** What a file holds. Its first twelve bytes are {@code LKST}, the kind's four letters and the format version. */
public enum FileKind {
    CATALOG("catl", 4),
    CAVEATS("cvts"),
    POSITION("posn"),
    LOG("slog"),
    CHECKPOINT("ckpt"),
    RUN("srun"),
    COMMITS("cmts"),
    /** It shares the encoding of a listing with the catalog, and so has no format 3. */
    VIEWS("vews", 4),
    HEAD("head"),
    FAILURE("fail"),
    DELTAS("dlts"),
    IMAGE("imag"),
    TIMELINE("time"),
    SINKS("snks"),
    READERS("rdrs"),
    BACKUP("bkup"),
    SCRATCH("temp");

    public static final int HEADER_BYTES = 12;

    private final String magic;
    private final int format;

    FileKind(String letters) {
        this(letters, 1);
    }

    FileKind(String letters, int format) {
        this.magic = "LKST" + letters;
        this.format = format;
    }

    /** The format version that this release writes. It reads all earlier ones too. */
    public int format() {
        return format;
    }

    public byte[] header() {
        return new ByteSink().putRaw(magic.getBytes(US_ASCII)).putInt(format).take();
    }

    /** Refuses a file of another kind or of a later format, and gives its format version. */
    public int checkHeader(StoreFile file) {
        int version = formatOf(file);
        if (version == 0) {
            throw Disk.damaged(file.path(), "it does not start as a " + extension() + " file does");
        }
        return version;
    }

    /** Whether a file starts as one of this kind does. Refuses a later format. */
    public boolean isHeaderOf(StoreFile file) {
        return formatOf(file) > 0;
    }

    /** Gives 0 for a file that is not of this kind. */
    private int formatOf(StoreFile file) {
        byte[] header = new byte[HEADER_BYTES];
        int length = file.read(0, header, 0, HEADER_BYTES);
        int version = ByteBuffer.wrap(header).getInt(magic.length());
        if (length < HEADER_BYTES || !magic.equals(new String(header, 0, magic.length(), US_ASCII)) || version < 1) {
            return 0;
        }
        if (version > format) {
            throw ErrorCode.STORE_FORMAT_NEWER
                    .error("the file has format version " + version + ", and this release reads up to " + format)
                    .with(Fact.FILE, file.path())
                    .with(Fact.LIMIT, format)
                    .with(Fact.NEED, version);
        }
        return version;
    }

    /** The file of this kind that has a number. The names sort as the numbers do. */
    public Path numbered(Path folder, long number) {
        String digits = Long.toString(number);
        return folder.resolve("0".repeat(19 - digits.length()) + digits + "." + extension());
    }

    /** The numbers of a folder's files of this kind. */
    public NavigableSet<Long> numbersIn(Path folder) {
        Pattern name = Pattern.compile("\\d{19}\\." + extension());
        NavigableSet<Long> numbers = new TreeSet<>();
        for (Path file : Disk.list(folder)) {
            String fileName = file.getFileName().toString();
            if (name.matcher(fileName).matches()) {
                numbers.add(Long.parseLong(fileName, 0, 19, 10));
            }
        }
        return numbers;
    }

    private String extension() {
        return name().toLowerCase(Locale.ROOT);
    }
}
