// Asks LLVM 22 what its SelectionDAG for fiji knows about each node.
//
//   g++ -O2 dag_facts.cpp $(llvm-config-22 --cxxflags --ldflags --libs) -o dag_facts
//   dag_facts < graphs.dag          prints "tN BITS SIGN_BITS" for each node
//   dag_facts TRIPLE < graphs.dag   the same for another target
//   dag_facts bench < graphs.dag    prints the CPU nanoseconds a node that both queries take
//
// The input is what tools/random_graphs.py prints: LLVM's dump syntax with operands before their
// users, plus bitdag's spelling of a load's range and of a stack slot's alignment. A blank line
// starts a new graph. Nodes go through SelectionDAG::getNode, which folds trivial ones.

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/CodeGen/FunctionLoweringInfo.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/SelectionDAG.h"
#include "llvm/CodeGen/SelectionDAGTargetInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include <ctime>
#include <iostream>
#include <map>

using namespace llvm;

static const std::map<StringRef, unsigned> Flags = {
    {"nuw", SDNodeFlags::NoUnsignedWrap}, {"nsw", SDNodeFlags::NoSignedWrap},
    {"exact", SDNodeFlags::Exact},        {"disjoint", SDNodeFlags::Disjoint},
    {"nneg", SDNodeFlags::NonNeg}};

static const std::map<StringRef, ISD::CondCode> Predicates = {
    {"seteq", ISD::SETEQ},   {"setne", ISD::SETNE},   {"setugt", ISD::SETUGT}, {"setuge", ISD::SETUGE},
    {"setult", ISD::SETULT}, {"setule", ISD::SETULE}, {"setgt", ISD::SETGT},   {"setge", ISD::SETGE},
    {"setlt", ISD::SETLT},   {"setle", ISD::SETLE}};

#define OP(Name, Opcode) {Name, ISD::Opcode}
static const std::map<StringRef, unsigned> Opcodes = {
    OP("add", ADD), OP("sub", SUB), OP("mul", MUL), OP("mulhu", MULHU), OP("mulhs", MULHS),
    OP("udiv", UDIV), OP("sdiv", SDIV), OP("urem", UREM), OP("srem", SREM), OP("and", AND),
    OP("or", OR), OP("xor", XOR), OP("shl", SHL), OP("srl", SRL), OP("sra", SRA), OP("rotl", ROTL),
    OP("rotr", ROTR), OP("fshl", FSHL), OP("fshr", FSHR), OP("umin", UMIN), OP("umax", UMAX),
    OP("smin", SMIN), OP("smax", SMAX), OP("abs", ABS), OP("abdu", ABDU), OP("abds", ABDS),
    OP("uaddsat", UADDSAT), OP("usubsat", USUBSAT), OP("saddsat", SADDSAT), OP("ssubsat", SSUBSAT),
    OP("ctpop", CTPOP), OP("ctlz", CTLZ), OP("cttz", CTTZ), OP("bswap", BSWAP),
    OP("ctlz_zero_undef", CTLZ_ZERO_UNDEF), OP("cttz_zero_undef", CTTZ_ZERO_UNDEF),
    OP("bitreverse", BITREVERSE), OP("select", SELECT), OP("vselect", VSELECT), OP("freeze", FREEZE),
    OP("truncate", TRUNCATE), OP("zero_extend", ZERO_EXTEND), OP("sign_extend", SIGN_EXTEND),
    OP("any_extend", ANY_EXTEND), OP("sign_extend_inreg", SIGN_EXTEND_INREG), OP("ptradd", PTRADD),
    OP("build_pair", BUILD_PAIR), OP("AssertZext", AssertZext), OP("AssertSext", AssertSext),
    OP("setcc", SETCC), OP("bitcast", BITCAST), OP("BUILD_VECTOR", BUILD_VECTOR),
    OP("extract_vector_elt", EXTRACT_VECTOR_ELT), OP("insert_vector_elt", INSERT_VECTOR_ELT),
    OP("concat_vectors", CONCAT_VECTORS), OP("extract_subvector", EXTRACT_SUBVECTOR),
    OP("insert_subvector", INSERT_SUBVECTOR), OP("splat_vector", SPLAT_VECTOR), OP("parity", PARITY),
    OP("avgflooru", AVGFLOORU), OP("avgfloors", AVGFLOORS), OP("avgceilu", AVGCEILU), OP("avgceils", AVGCEILS),
    OP("select_cc", SELECT_CC), OP("ucmp", UCMP), OP("scmp", SCMP), OP("uaddo", UADDO), OP("saddo", SADDO),
    OP("usubo", USUBO), OP("ssubo", SSUBO), OP("umulo", UMULO), OP("smulo", SMULO),
    OP("uaddo_carry", UADDO_CARRY), OP("usubo_carry", USUBO_CARRY), OP("umul_lohi", UMUL_LOHI),
    OP("smul_lohi", SMUL_LOHI)};

static int number(StringRef Text) { return std::stoi(Text.str()); }

struct Graph {
  SelectionDAG &DAG;
  std::map<std::string, SDValue> Values, Seconds;
  SDLoc Here;

  EVT type(StringRef Word) {
    auto [Lanes, Bits] = Word.split('i');
    EVT Element = EVT::getIntegerVT(*DAG.getContext(), number(Bits));
    return Lanes.empty() ? Element : EVT::getVectorVT(*DAG.getContext(), Element, number(Lanes.drop_front()));
  }

  static APInt integer(StringRef Digits, unsigned Width) { return APInt(2048, Digits, 10).trunc(Width); }

  SDValue operand(StringRef Word) {
    auto [Kind, Rest] = Word.split(':');
    if (Kind == "ValueType")
      return DAG.getValueType(type(Rest.split(':').second));
    if (Kind == "undef")
      return DAG.getUNDEF(type(Rest));
    if (Kind == "poison")
      return DAG.getPOISON(type(Rest));
    if (Predicates.count(Kind))
      return DAG.getCondCode(Predicates.at(Kind));
    if (Kind != "Constant")
      return Rest.empty() ? Values.at(Kind.str()) : Seconds.at(Kind.str());
    auto [Type, Digits] = Rest.drop_back().split('<');
    return DAG.getConstant(integer(Digits, type(Type).getSizeInBits()), Here, type(Type));
  }

  // The target's own opcodes are in no installed header, so they are found by name.
  unsigned opcode(StringRef Name) {
    if (Opcodes.count(Name))
      return Opcodes.at(Name);
    for (unsigned Opcode = ISD::BUILTIN_OP_END;; ++Opcode)
      if (const char *Found = DAG.getSelectionDAGInfo().getTargetNodeName(Opcode))
        if (StringRef(Found).ends_with(("::" + Name).str()))
          return Opcode;
  }

  SDValue fresh(EVT VT) {
    auto *Class = DAG.getTargetLoweringInfo().getRegClassFor(MVT::i32, false);
    Register Reg = DAG.getMachineFunction().getRegInfo().createVirtualRegister(Class);
    return DAG.getCopyFromReg(DAG.getEntryNode(), Here, Reg, VT);
  }

  // The detail is "(load)" or "(load), zext from i8"; a range may follow it.
  SDValue load(EVT VT, StringRef Detail, StringRef Rest) {
    auto [How, From] = Detail.split(", ").second.split(" from ");
    EVT InMemory = From.empty() ? VT : type(From);
    MDNode *Range = nullptr;
    if (Rest.consume_front("range<")) {
      auto [Start, End] = Rest.split('>').first.split(',');
      unsigned Width = InMemory.getScalarSizeInBits();
      Range = MDBuilder(*DAG.getContext()).createRange(integer(Start, Width), integer(End, Width));
    }
    auto Extension = How == "zext" ? ISD::ZEXTLOAD : How == "sext" ? ISD::SEXTLOAD : ISD::EXTLOAD;
    return DAG.getLoad(ISD::UNINDEXED, Extension, VT, Here, DAG.getEntryNode(), fresh(MVT::i64),
                       DAG.getUNDEF(MVT::i64), MachinePointerInfo(), InMemory, Align(4),
                       MachineMemOperand::MONone, AAMDNodes(), Range);
  }

  // `Second` is the type of the second result, if that is no chain.
  SDValue node(EVT VT, StringRef Second, StringRef Text) {
    StringRef Name = Text.take_until([](char C) { return C == ' ' || C == '<'; }), Detail;
    Text = Text.drop_front(Name.size());
    if (Text.consume_front("<"))
      std::tie(Detail, Text) = Text.split('>');
    if (Name == "CopyFromReg")
      return fresh(VT);
    if (Name == "load")
      return load(VT, Detail, Text.trim());
    if (Name == "FrameIndex") {
      Align Alignment(number(Detail.split("align ").second));
      return DAG.getFrameIndex(DAG.getMachineFunction().getFrameInfo().CreateStackObject(4, Alignment, false), VT);
    }

    SmallVector<StringRef> Words;
    Text.split(Words, ' ', -1, false);
    SmallVector<SDValue> Operands;
    unsigned Set = 0;
    for (StringRef Word : Words)
      if (Flags.count(Word))
        Set |= Flags.at(Word);
      else
        Operands.push_back(operand(Word.rtrim(',')));

    if (Name == "AssertAlign")
      return DAG.getAssertAlign(Here, Operands[0], Align(number(Detail)));
    if (Name == "vector_shuffle") {
      SmallVector<int> Mask;
      for (StringRef Lane : split(Detail, ','))
        Mask.push_back(Lane == "u" ? -1 : number(Lane));
      return DAG.getVectorShuffle(VT, Here, Operands[0], Operands[1], Mask);
    }
    if (Name.starts_with("llvm.")) {
      Operands.insert(Operands.begin(), DAG.getTargetConstant(Intrinsic::lookupIntrinsicID(Name), Here, MVT::i32));
      return DAG.getNode(ISD::INTRINSIC_WO_CHAIN, Here, VT, Operands);
    }
    if (!Second.empty())
      return DAG.getNode(opcode(Name), Here, DAG.getVTList(VT, type(Second)), Operands);
    return DAG.getNode(opcode(Name), Here, VT, Operands, SDNodeFlags(Set));
  }
};

// The fastest of several passes over all nodes.
static void bench(SelectionDAG &DAG, ArrayRef<SDValue> All) {
  double Best = 1e18;
  uint64_t Sum = 0;
  for (int Round = 0; Round < 10; ++Round) {
    Sum = 0;
    std::clock_t Start = std::clock();
    for (SDValue V : All)
      Sum += DAG.computeKnownBits(V).Zero.popcount() + DAG.ComputeNumSignBits(V);
    Best = std::min(Best, 1e9 * (std::clock() - Start) / CLOCKS_PER_SEC);
  }
  std::cout << Best / All.size() << " ns per node, checksum " << Sum << '\n';
}

int main(int Count, char **Args) {
  bool Bench = Count > 1 && StringRef(Args[1]) == "bench";
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  std::string Error;
  Triple Machine(Count > 1 && !Bench ? Args[1] : "amdgcn--");
  TargetMachine *TM = TargetRegistry::lookupTarget(Machine, Error)
                          ->createTargetMachine(Machine, Machine.isAMDGCN() ? "fiji" : "", "", {}, std::nullopt);
  LLVMContext Context;
  Module M("graphs", Context);
  M.setDataLayout(TM->createDataLayout());
  Function *F =
      Function::Create(FunctionType::get(Type::getVoidTy(Context), false), Function::ExternalLinkage, "f", M);
  MachineModuleInfo MMI(TM);
  OptimizationRemarkEmitter Remarks(F);
  SelectionDAG DAG(*TM, CodeGenOptLevel::Default);
  FunctionLoweringInfo Lowering;
  Lowering.MF = &MMI.getOrCreateMachineFunction(*F);
  DAG.init(*Lowering.MF, Remarks, nullptr, nullptr, nullptr, nullptr, nullptr, MMI, nullptr);
  DAG.setFunctionLoweringInfo(&Lowering);

  Graph G{DAG, {}, {}, {}};
  std::vector<SDValue> All;
  for (std::string Line; std::getline(std::cin, Line);) {
    if (Line.empty()) {
      G.Values.clear();
      continue;
    }
    auto [Name, Rest] = StringRef(Line).split(": ");
    auto [Types, Text] = Rest.split(" = ");
    auto [First, Second] = Types.split(',');
    SDValue V = G.node(G.type(First), Second, Text);
    // getNode gives the results of a node that it has folded as the operands of this one.
    bool IsFolded = V.getOpcode() == ISD::MERGE_VALUES;
    if (!Second.empty())
      G.Seconds[Name.str()] = IsFolded ? V.getOperand(1) : V.getValue(1);
    V = G.Values[Name.str()] = IsFolded ? V.getOperand(0) : V;
    All.push_back(V);
    if (!Bench)
      outs() << Name << ' ' << DAG.computeKnownBits(V) << ' ' << DAG.ComputeNumSignBits(V) << '\n';
  }
  if (Bench)
    bench(DAG, All);
}
