package p;

public class Kinds {
    public interface Cost { int of(int n); }

    public enum Op implements Cost {
        SLOW {
            public int of(int n) { return turns(n + 1); }
        },
        SAME {
            public int of(int n) { return turns(n + 2); }
        }
    }

    static int turns(int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += i;
        return sum;
    }

    static final Cost FIELD = new Cost() { public int of(int n) { return turns(n + 3); } };

    static Cost local() {
        class Mine implements Cost { public int of(int n) { return turns(n + 4); } }
        return new Mine();
    }

    static Cost[] anonymous() {
        return new Cost[] {
            new Cost() { public int of(int n) { return turns(n + 5); } },
            new Cost() { public int of(int n) { return turns(n + 6); } },
        };
    }

    static int thrifty(int n) { return turns(50 * n) + new int[1000].length; }

    static int wasteful(int n) { return turns(2 * n) + new int[1000].length; }
}
