(import (chezscheme))
