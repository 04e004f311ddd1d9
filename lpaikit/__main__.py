from lpaikit.cli import main

raise SystemExit(main())
