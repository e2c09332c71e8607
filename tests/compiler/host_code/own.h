#pragma once
enum { OWN_OFFSET = 100 };
struct Result {
  int sum;
};
